// Doubles, as IEEE 754 defines them, with rounding to the nearest. A function is called `double_<operation>`.
//
// Most take their doubles as the `ulong` of the same bits. The only NaN that arithmetic gives is a card's.

#pragma OPENCL FP_CONTRACT OFF

#define SIGN 0x8000000000000000UL
#define INFINITE 0x7ff0000000000000UL
#define NOT_A_NUMBER 0xfff8000000000000UL
#define ONE 0x3ff0000000000000UL
#define MAGNITUDE(a) ((a) & ~SIGN)
#define FIELD(a) ((int)((a) >> 52) & 0x7ff)
#define IS_FINITE(a) (FIELD(a) != 0x7ff)
// A finite double is its significand times 2 to the power of its exponent.
#define SIGNIFICAND(a) ((a) & 0xfffffffffffffUL | (ulong)(FIELD(a) != 0) << 52)
#define EXPONENT(a) (max(FIELD(a), 1) - 1075)

int double_isnan(uint2 a) { return (a.y & 0x7fffffff | a.x != 0) > 0x7ff00000; }

int double_isinf(ulong a) { return MAGNITUDE(a) == INFINITE; }

int double_isfinite(ulong a) { return IS_FINITE(a); }

int double_isnormal(ulong a) { return IS_FINITE(a) && FIELD(a) != 0; }

int double_signbit(ulong a) { return a >> 63; }

#define IS_NAN(a) double_isnan(as_uint2(a))

// The lowest bit stays set if any that is shifted out was, which is all that rounding needs to know of them.
ulong shifted_with_sticky_bit(ulong m, int count) {
    ulong kept = count < 64 ? m >> count : 0;
    return kept | kept << count != m;
}

// The bits of the float nearest to m times 2 to the power of e. If m is not exact, it has at least 55 bits.
ulong nearest_float(ulong m, int e, int fraction_bits, int bias) {
    int zeros = clz(m), field = e - zeros + 63 + bias;
    if (m == 0) return 0;
    if (field > 2 * bias) return (ulong)(2 * bias + 1) << fraction_bits;
    m <<= zeros;
    if (field < 1) m = shifted_with_sticky_bit(m, 1 - field);
    // The leading bit adds 1 to the field, and so does a carry from rounding.
    ulong bits = ((ulong)max(field - 1, 0) << fraction_bits) + (m >> (63 - fraction_bits));
    return bits + ((m << (fraction_bits + 1) | bits & 1) > SIGN);
}

#define NEAREST_DOUBLE(m, e) nearest_float(m, e, 52, 1023)
#define NEAREST_FLOAT(m, e) (uint) nearest_float(m, e, 23, 127)

ulong double_add(ulong a, ulong b) {
    int is_swapped = MAGNITUDE(a) < MAGNITUDE(b), subtracts = (a ^ b) >> 63;
    ulong large = is_swapped ? b : a, small = is_swapped ? a : b;
    if (!IS_FINITE(large)) return IS_NAN(large) | (a ^ b) == SIGN ? NOT_A_NUMBER : large;
    ulong part = shifted_with_sticky_bit(SIGNIFICAND(small) << 10, EXPONENT(large) - EXPONENT(small));
    ulong sum = (SIGNIFICAND(large) << 10) + (subtracts ? -part : part);
    return (sum == 0 ? a & b : large) & SIGN | NEAREST_DOUBLE(sum, EXPONENT(large) - 10);
}

ulong double_subtract(ulong a, ulong b) { return double_add(a, b ^ SIGN); }

ulong double_negate(ulong a) { return IS_NAN(a) ? NOT_A_NUMBER : a ^ SIGN; }

// Declares the significand of a double with its leading bit at the top, and the exponent that goes with that.
#define UNPACK(a, m, e) \
    int a##_zeros = clz(SIGNIFICAND(a)), e = EXPONENT(a) - a##_zeros; \
    ulong m = SIGNIFICAND(a) << a##_zeros

ulong double_multiply(ulong a, ulong b) {
    ulong sign = (a ^ b) & SIGN;
    if (!IS_FINITE(a) | !IS_FINITE(b)) {
        return IS_NAN(a) | IS_NAN(b) | MAGNITUDE(a) == 0 | MAGNITUDE(b) == 0 ? NOT_A_NUMBER : sign | INFINITE;
    }
    UNPACK(a, ma, ea);
    UNPACK(b, mb, eb);
    return sign | NEAREST_DOUBLE(mul_hi(ma, mb) | ma * mb != 0, ea + eb + 64);
}

// So many bits of a / b from the units down, the last of them sticky. Both have their top bit set.
ulong quotient_of(ulong a, ulong b, int bits) {
    ulong quotient = 0;
    int carry = 0;
    for (int bit = 0; bit < bits; bit++) {
        int fits = carry | a >= b;
        a -= fits ? b : 0;
        quotient = quotient << 1 | fits;
        carry = a >> 63;
        a <<= 1;
    }
    return quotient | carry | a != 0;
}

ulong double_divide(ulong a, ulong b) {
    ulong sign = (a ^ b) & SIGN;
    int is_indefinite = MAGNITUDE(a) == MAGNITUDE(b) & (MAGNITUDE(a) == 0 | !IS_FINITE(a));
    if (IS_NAN(a) | IS_NAN(b) | is_indefinite) return NOT_A_NUMBER;
    if (!IS_FINITE(a) | MAGNITUDE(b) == 0) return sign | INFINITE;
    if (!IS_FINITE(b) | MAGNITUDE(a) == 0) return sign;
    UNPACK(a, ma, ea);
    UNPACK(b, mb, eb);
    return sign | NEAREST_DOUBLE(quotient_of(ma, mb, 57), ea - eb - 56);
}

// Each turn takes two bits of the number, and finds one of the root.
ulong double_sqrt(ulong a) {
    if (MAGNITUDE(a) == 0 | a == INFINITE) return a;
    if (a > INFINITE) return NOT_A_NUMBER;
    UNPACK(a, m, e);
    m >>= e & 1;
    ulong root = 0, rest = 0;
    for (int bit = 0; bit < 56; bit++) {
        rest = rest << 2 | m >> 62;
        m <<= 2;
        ulong trial = root << 2 | 1;
        int fits = rest >= trial;
        rest -= fits ? trial : 0;
        root = root << 1 | fits;
    }
    return NEAREST_DOUBLE(root << 1 | rest != 0, (e + 1 >> 1) - 25);
}

// The product is exact in two words of 64 bits, and the sum is rounded once.
ulong double_fma(ulong a, ulong b, ulong c) {
    int is_product_finite = IS_FINITE(a) & IS_FINITE(b);
    if (is_product_finite & !IS_FINITE(c)) return IS_NAN(c) ? NOT_A_NUMBER : c;
    int is_product_zero = MAGNITUDE(a) == 0 | MAGNITUDE(b) == 0;
    if (is_product_finite & is_product_zero & !IS_NAN(c)) return MAGNITUDE(c) == 0 ? (a ^ b) & c & SIGN : c;
    if (!is_product_finite) {
        ulong product = (a ^ b) & SIGN | INFINITE;
        return IS_NAN(a) | IS_NAN(b) | IS_NAN(c) | is_product_zero | (product ^ c) == SIGN ? NOT_A_NUMBER : product;
    }
    UNPACK(a, ma, ea);
    UNPACK(b, mb, eb);
    UNPACK(c, mc, ec);
    // Both terms leave their top bit free for a carry. The exponents are those of their high words.
    ulong product_high = mul_hi(ma, mb >> 1), product_low = ma * (mb >> 1);
    int product_e = ea + eb + 65, addend_e = mc == 0 ? -9999 : ec + 1;
    int is_swapped = product_e < addend_e, e = max(product_e, addend_e), count = abs(product_e - addend_e);
    ulong high = is_swapped ? mc >> 1 : product_high, low = is_swapped ? 0 : product_low;
    ulong other_high = is_swapped ? product_high : mc >> 1, other_low = is_swapped ? product_low : 0;
    if (count >= 64) {
        other_low = shifted_with_sticky_bit(other_high, count - 64) | other_low != 0;
        other_high = 0;
    } else {
        other_low = shifted_with_sticky_bit(other_low, count) | other_high << 1 << (63 - count);
        other_high >>= count;
    }
    ulong sign = (is_swapped ? c : a ^ b) & SIGN;
    if ((a ^ b ^ c) & SIGN) {
        high -= other_high + (low < other_low);
        low -= other_low;
        if (high & SIGN) {
            sign ^= SIGN;
            high = ~high + (low == 0);
            low = -low;
        }
    } else {
        low += other_low;
        high += other_high + (low < other_low);
    }
    if ((high | low) == 0) return 0;
    int zeros = min((int)clz(high), 63);
    ulong top = high << zeros | low >> 1 >> (63 - zeros) | low << zeros != 0;
    return sign | NEAREST_DOUBLE(top, e - zeros);
}

double double_mad(double a, double b, double c) { return a * b + c; }

// Doubles compare as these integers do, with both zeros as 0.
#define RANK(a) ((a) & SIGN ? -(long)MAGNITUDE(a) : (long)(a))

int double_equal(ulong a, ulong b) { return a == b & !IS_NAN(a) | MAGNITUDE(a | b) == 0; }

int double_less(ulong a, ulong b) { return RANK(a) < RANK(b) & !IS_NAN(a) & !IS_NAN(b); }

int double_less_or_equal(ulong a, ulong b) { return RANK(a) <= RANK(b) & !IS_NAN(a) & !IS_NAN(b); }

ulong double_from_ulong(ulong a) { return NEAREST_DOUBLE(a, 0); }

ulong double_from_long(long a) { return a & SIGN | NEAREST_DOUBLE(abs(a), 0); }

float float_from_ulong(ulong a) { return as_float(NEAREST_FLOAT(a, 0)); }

float float_from_long(long a) { return as_float((uint)(a >> 32) & 0x80000000 | NEAREST_FLOAT(abs(a), 0)); }

// It works on the float's bits, since a GPU may take a tiny float for 0.
ulong double_from_float(float value) {
    uint a = as_uint(value), field = a >> 23 & 0xff, fraction = a & 0x7fffff;
    uint zeros = field == 0 ? clz(fraction) - 8 : 0;
    uint wide_field = field == 0xff ? 0x7ff : a << 1 == 0 ? 0 : max(field, 1u) + 896 - zeros;
    fraction = fraction << zeros & 0x7fffff | (field == 0xff & fraction != 0) << 22;
    return as_ulong((uint2)(fraction << 29, a & 0x80000000 | wide_field << 20 | fraction >> 3));
}

float float_from_double(ulong a) {
    uint magnitude = NEAREST_FLOAT(SIGNIFICAND(a), EXPONENT(a));
    if (IS_NAN(a)) magnitude = 0x7fc00000 | (uint)(a >> 29) & 0x7fffff;
    return as_float((uint)(a >> 32) & 0x80000000 | magnitude);
}

// A value beyond the range gives its nearer end, and NaN gives 0.
ulong ulong_from_double(ulong a) {
    int e = EXPONENT(a);
    if (a > INFINITE | e < -52) return 0;
    return e > 11 ? ULONG_MAX : SIGNIFICAND(a) << 11 >> (11 - e);
}

long long_from_double(ulong a) {
    ulong magnitude = min(ulong_from_double(MAGNITUDE(a)), LONG_MAX + (a >> 63));
    return a & SIGN ? -magnitude : magnitude;
}

ulong double_fabs(ulong a) { return MAGNITUDE(a); }

ulong double_copysign(ulong a, ulong b) { return MAGNITUDE(a) | b & SIGN; }

#define TO_ZERO 0
#define FROM_ZERO 1
#define HALF_FROM_ZERO 2
#define HALF_TO_EVEN 3

// It adds what carries into the units where the number is to grow, and clears the bits below them.
ulong whole_number(ulong a, int rule) {
    int e = EXPONENT(a);
    if (e >= 0) return IS_NAN(a) ? NOT_A_NUMBER : a;
    if (e < -52) {
        ulong half_way = 0x3fe0000000000000UL;
        ulong limit = rule == TO_ZERO ? ONE : rule == FROM_ZERO ? 0 : rule == HALF_TO_EVEN ? half_way : half_way - 1;
        return a & SIGN | (MAGNITUDE(a) > limit ? ONE : 0);
    }
    ulong unit = 1UL << -e, fraction = unit - 1;
    int is_odd = (SIGNIFICAND(a) & unit) != 0;
    ulong nudge = rule == FROM_ZERO ? fraction : (fraction >> 1) + (rule == HALF_FROM_ZERO | is_odd);
    return a + (rule == TO_ZERO ? 0 : nudge) & ~fraction;
}

ulong double_trunc(ulong a) { return whole_number(a, TO_ZERO); }

ulong double_floor(ulong a) { return whole_number(a, a & SIGN ? FROM_ZERO : TO_ZERO); }

ulong double_ceil(ulong a) { return whole_number(a, a & SIGN ? TO_ZERO : FROM_ZERO); }

ulong double_round(ulong a) { return whole_number(a, HALF_FROM_ZERO); }

ulong double_rint(ulong a) { return whole_number(a, HALF_TO_EVEN); }

// Of two zeros, the negative one counts as the less.
ulong double_fmin(ulong a, ulong b) {
    if (IS_NAN(a)) return IS_NAN(b) ? NOT_A_NUMBER : b;
    return MAGNITUDE(a | b) == 0 ? a | b : double_less(b, a) ? b : a;
}

ulong double_fmax(ulong a, ulong b) { return double_negate(double_fmin(a ^ SIGN, b ^ SIGN)); }

double double_min(double a, double b) { return fmin(a, b); }

double double_max(double a, double b) { return fmax(a, b); }

double double_clamp(double a, double least, double most) { return fmin(fmax(a, least), most); }

double double_mix(double a, double b, double share) {
    double part = (b - a) * share;
    return a + part;
}

double double_step(double edge, double a) { return a < edge ? 0.0 : 1.0; }

double double_smoothstep(double low, double high, double a) {
    double share = clamp((a - low) / (high - low), 0.0, 1.0);
    return share * share * (3 - 2 * share);
}

ulong double_fmod(ulong a, ulong b) {
    if (!IS_FINITE(a) | IS_NAN(b) | MAGNITUDE(b) == 0) return NOT_A_NUMBER;
    if (MAGNITUDE(a) < MAGNITUDE(b)) return a;
    UNPACK(a, rest, e);
    UNPACK(b, divisor, divisor_e);
    rest >>= 1;
    divisor >>= 1;
    for (; e > divisor_e; e--) rest = (rest >= divisor ? rest - divisor : rest) << 1;
    return a & SIGN | NEAREST_DOUBLE(rest >= divisor ? rest - divisor : rest, e + 1);
}

ulong double_ldexp(ulong a, double count) {
    if (!IS_FINITE(a)) return IS_NAN(a) ? NOT_A_NUMBER : a;
    return a & SIGN | NEAREST_DOUBLE(SIGNIFICAND(a), EXPONENT(a) + clamp((int)count, -9999, 9999));
}
