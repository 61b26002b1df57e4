// 64-bit integers. A function is called `<type>_<operation>`, and `long` has those of `ulong` unless it has its own.
//
// A number is a uint2 of its low and its high word. `wide.rs` makes one of every `long` and `ulong`, here too, so a
// function may use those types as soon as it has the operations that it needs.

uint2 ulong_add(uint2 a, uint2 b) { return (uint2)(a.x + b.x, a.y + b.y + (a.x + b.x < a.x)); }

uint2 ulong_subtract(uint2 a, uint2 b) { return (uint2)(a.x - b.x, a.y - b.y - (a.x < b.x)); }

uint2 ulong_multiply(uint2 a, uint2 b) { return (uint2)(a.x * b.x, mul_hi(a.x, b.x) + a.x * b.y + a.y * b.x); }

int ulong_less(uint2 a, uint2 b) { return a.y < b.y || (a.y == b.y && a.x < b.x); }

int long_less(uint2 a, uint2 b) { return (int)a.y < (int)b.y || (a.y == b.y && a.x < b.x); }

// A shift of a word by 32 would wrap round, so the bits that cross over move in two steps.
uint2 ulong_shift_left(uint2 a, uint2 count) {
    uint low = a.x << count.x;
    return count.x & 32 ? (uint2)(0, low) : (uint2)(low, a.y << count.x | a.x >> 1 >> ~count.x);
}

uint2 ulong_shift_right(uint2 a, uint2 count) {
    uint high = a.y >> count.x;
    return count.x & 32 ? (uint2)(high, 0) : (uint2)(a.x >> count.x | a.y << 1 << ~count.x, high);
}

long long_shift_right(long a, long count) {
    ulong sign = a >> 63;
    return (a ^ sign) >> count ^ sign;
}

ulong ulong_shift_left_out(ulong a, ulong count) { return count < 64 ? a << count : 0; }

ulong ulong_shift_right_out(ulong a, ulong count) { return count < 64 ? a >> count : 0; }

long long_shift_right_out(long a, ulong count) { return a >> min(count, 63UL); }

uint2 ulong_clz(uint2 a) { return (uint2)(a.y ? clz(a.y) : 32 + clz(a.x), 0); }

uint2 ulong_ctz(uint2 a) { return (uint2)(a.x ? ctz(a.x) : 32 + ctz(a.y), 0); }

uint2 ulong_popcount(uint2 a) { return (uint2)(popcount(a.x) + popcount(a.y), 0); }

ulong ulong_abs(ulong a) { return a; }

ulong long_abs(long a) { return a < 0 ? -a : a; }

ulong ulong_min(ulong a, ulong b) { return b < a ? b : a; }

long long_min(long a, long b) { return b < a ? b : a; }

ulong ulong_max(ulong a, ulong b) { return a < b ? b : a; }

long long_max(long a, long b) { return a < b ? b : a; }

ulong ulong_clamp(ulong a, ulong least, ulong most) { return min(max(a, least), most); }

long long_clamp(long a, long least, long most) { return min(max(a, least), most); }

ulong ulong_rotate(ulong a, ulong count) { return a << count | a >> -count; }

ulong ulong_abs_diff(ulong a, ulong b) { return a < b ? b - a : a - b; }

ulong long_abs_diff(long a, long b) { return a < b ? b - a : a - b; }

ulong ulong_add_sat(ulong a, ulong b) { return a + min(b, ~a); }

ulong ulong_sub_sat(ulong a, ulong b) { return a - min(a, b); }

long long_add_sat(long a, long b) { return a + (a < 0 ? max(b, LONG_MIN - a) : min(b, LONG_MAX - a)); }

long long_sub_sat(long a, long b) { return a - (a < 0 ? min(b, a - LONG_MIN) : max(b, a - LONG_MAX)); }

ulong ulong_hadd(ulong a, ulong b) { return (a & b) + ((a ^ b) >> 1); }

long long_hadd(long a, long b) { return (a & b) + ((a ^ b) >> 1); }

ulong ulong_rhadd(ulong a, ulong b) { return (a | b) - ((a ^ b) >> 1); }

long long_rhadd(long a, long b) { return (a | b) - ((a ^ b) >> 1); }

ulong word_product(uint a, uint b) { return as_ulong((uint2)(a * b, mul_hi(a, b))); }

ulong ulong_mul_hi(uint2 a, uint2 b) {
    ulong middle = word_product(a.y, b.x) + mul_hi(a.x, b.x);
    ulong other = word_product(a.x, b.y) + (uint)middle;
    return word_product(a.y, b.y) + (middle >> 32) + (other >> 32);
}

long long_mul_hi(long a, long b) { return mul_hi((ulong)a, (ulong)b) - (a >> 63 & b) - (b >> 63 & a); }

ulong ulong_mad_hi(ulong a, ulong b, ulong c) { return mul_hi(a, b) + c; }

long long_mad_hi(long a, long b, long c) { return mul_hi(a, b) + c; }

// A divisor of 0 gives 0. The caller has reported it.
ulong ulong_divide(ulong a, ulong b) {
    if (b == 0) return 0;
    if ((a | b) >> 32 == 0) return (uint)a / (uint)b;
    ulong quotient = 0;
    for (int bit = (int)clz(b) - (int)clz(a); bit >= 0; bit--) {
        ulong part = b << bit;
        int fits = part <= a;
        a -= fits ? part : 0;
        quotient = quotient << 1 | fits;
    }
    return quotient;
}

ulong ulong_remainder(ulong a, ulong b) { return b == 0 ? 0 : a - ulong_divide(a, b) * b; }

long long_divide(long a, long b) {
    long quotient = ulong_divide(abs(a), abs(b));
    return (a ^ b) < 0 ? -quotient : quotient;
}

long long_remainder(long a, long b) {
    long rest = ulong_remainder(abs(a), abs(b));
    return a < 0 ? -rest : rest;
}

// An index that a word cannot hold becomes one that is outside every buffer.
int long_index(uint2 a) { return a.y == (int)a.x >> 31 ? a.x : (int)a.y < 0 ? -FAR_INDEX : FAR_INDEX; }
