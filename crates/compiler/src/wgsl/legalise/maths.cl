// The usual maths on doubles. Each is worked out with 64 bits of precision, and then rounded once.

// The significand with its top bit set, the exponent of that bit, and 1 if it is negative. It has no infinity or NaN.
typedef uint4 real;

#define REAL(m, e, is_negative) ((uint4)(as_uint2((ulong)(m)), (uint)(e), (uint)(is_negative)))
#define M(x) as_ulong((x).xy)
#define E(x) ((int)(x).z)
#define IS_NEGATIVE(x) ((x).w)
#define SCALED(x, count) ((x) + (uint4)(0, 0, (uint)(count), 0))
#define NEGATED(x) ((x) ^ (uint4)(0, 0, 0, 1))
// Zero has so low an exponent that it adds nothing to any other number.
#define ZERO_EXPONENT -99999

#define REAL_ONE REAL(SIGN, 0, 0)
#define PI REAL(0xc90fdaa22168c235UL, 1, 0)
#define LN_2 REAL(0xb17217f7d1cf79acUL, -1, 0)
#define LOG2_E REAL(0xb8aa3b295c17f0bcUL, 0, 0)
#define LOG2_10 REAL(0xd49a784bcd1b8afeUL, 1, 0)
#define LOG10_2 REAL(0x9a209a84fbcff799UL, -2, 0)

// m times 2 to the power of e.
real real_of(ulong m, int e, uint is_negative) {
    int zeros = clz(m);
    return REAL(m << zeros, m == 0 ? ZERO_EXPONENT : e + 63 - zeros, is_negative);
}

real real_of_double(ulong a) { return real_of(SIGNIFICAND(a), EXPONENT(a), a >> 63); }

real real_of_int(int a) { return real_of(abs(a), 0, a < 0); }

ulong rounded_real(real x) { return (ulong)IS_NEGATIVE(x) << 63 | NEAREST_DOUBLE(M(x), E(x) - 63); }

// Rounding up stops short of a carry out of the top.
#define ROUNDED_UP(m, bit) ((m) + ((bit) & (m) != ULONG_MAX))

real times(real a, real b) {
    ulong high = mul_hi(M(a), M(b)), low = M(a) * M(b);
    int is_short = (high & SIGN) == 0;
    ulong m = is_short ? high << 1 | low >> 63 : high;
    int e = m == 0 ? ZERO_EXPONENT : E(a) + E(b) + 1 - is_short;
    return REAL(ROUNDED_UP(m, (uint)(low >> 62) >> !is_short & 1), e, IS_NEGATIVE(a ^ b));
}

real plus(real a, real b) {
    int is_swapped = E(a) < E(b) | E(a) == E(b) & M(a) < M(b);
    real large = is_swapped ? b : a, small = is_swapped ? a : b;
    int count = E(large) - E(small);
    ulong halves = count > 64 ? 0 : M(small) >> (count - 1);
    ulong part = count == 0 ? M(small) : (halves >> 1) + (halves & 1);
    if (IS_NEGATIVE(a ^ b)) return real_of(M(large) - part, E(large) - 63, IS_NEGATIVE(large));
    ulong sum = M(large) + part;
    int carry = sum < part;
    return REAL(carry ? SIGN | sum >> 1 : sum, E(large) + carry, IS_NEGATIVE(large));
}

// b is not 0.
real over(real a, real b) {
    int is_short = M(a) < M(b);
    int e = M(a) == 0 ? ZERO_EXPONENT : E(a) - E(b) - is_short;
    return REAL(quotient_of(M(a), M(b), 64 + is_short), e, IS_NEGATIVE(a ^ b));
}

// The root of the nearest double, made better by one of Newton's steps. x is not negative.
real root_of(real x) {
    if (M(x) == 0) return x;
    int half_exponent = E(x) >> 1;
    real root = SCALED(real_of_double(double_sqrt(rounded_real(SCALED(x, -2 * half_exponent)))), half_exponent);
    return SCALED(plus(root, over(x, root)), -1);
}

// The coefficients of the series below, as fractions of 2⁶⁴: 1/2! to 1/20!, and then 1/3, 1/5 and so on to 1/51.
#define FACTORIALS 0
#define ODD_NUMBERS 19
#define OVER(n) ULONG_MAX / n
constant ulong coefficients[] = {
    OVER(2), OVER(6), OVER(24), OVER(120), OVER(720), OVER(5040), OVER(40320), OVER(362880), OVER(3628800), OVER(39916800),
    OVER(479001600), OVER(6227020800), OVER(87178291200), OVER(1307674368000), OVER(20922789888000),
    OVER(355687428096000), OVER(6402373705728000), OVER(121645100408832000), OVER(2432902008176640000),
    OVER(3), OVER(5), OVER(7), OVER(9), OVER(11), OVER(13), OVER(15), OVER(17), OVER(19), OVER(21), OVER(23), OVER(25),
    OVER(27), OVER(29), OVER(31), OVER(33), OVER(35), OVER(37), OVER(39), OVER(41), OVER(43), OVER(45), OVER(47), OVER(49), OVER(51)
};

// c₀ t + c₁ t² + …, where t lies between -1 and 1, and the terms shrink.
real series(real t, int first, int stride, int count) {
    ulong size = E(t) < -64 ? 0 : M(t) >> (-1 - E(t)), sum = 0;
    for (int term = count - 1; term >= 0; term--) {
        ulong rest = mul_hi(size, sum);
        sum = coefficients[first + stride * term] + (IS_NEGATIVE(t) ? -rest : rest);
    }
    return times(t, real_of(sum, -64, 0));
}

// x + x y.
real grown(real x, real y) { return plus(x, times(x, y)); }

// 2 to the power of t, less 1 if that is asked for.
real power_of_two(real t, int less_one) {
    if (E(t) > 12) t = REAL(SIGN, 13, IS_NEGATIVE(t));
    int whole = E(t) < -1 ? 0 : (int)(M(t) >> (62 - E(t))) + 1 >> 1;
    whole = IS_NEGATIVE(t) ? -whole : whole;
    real r = times(plus(t, real_of_int(-whole)), LN_2);
    real excess = grown(r, series(r, FACTORIALS, 1, 15));
    if (less_one & whole == 0) return excess;
    return plus(SCALED(plus(REAL_ONE, excess), whole), real_of_int(-less_one));
}

// `log2_of_base` turns x into a power of two. An infinity counts as the very large number that its bits spell.
ulong exponential(ulong x, real log2_of_base, int less_one) {
    if (IS_NAN(x)) return NOT_A_NUMBER;
    return rounded_real(power_of_two(times(real_of_double(x), log2_of_base), less_one));
}

ulong double_exp(ulong x) { return exponential(x, LOG2_E, 0); }

ulong double_exp2(ulong x) { return exponential(x, REAL_ONE, 0); }

ulong double_exp10(ulong x) { return exponential(x, LOG2_10, 0); }

ulong double_expm1(ulong x) { return exponential(x, LOG2_E, 1); }

// The logarithm to base 2 of x, which is positive. `less_one` is x - 1, and may have digits that x has lost.
real logarithm(real x, real less_one) {
    // What remains of x lies between the roots of a half and of 2.
    int whole = E(x) + (M(x) > 0xb504f333f9de6484UL);
    real rest = SCALED(x, -whole);
    real s = over(whole == 0 ? less_one : plus(rest, NEGATED(REAL_ONE)), plus(rest, REAL_ONE));
    real of_rest = times(grown(s, series(times(s, s), ODD_NUMBERS, 1, 13)), SCALED(LOG2_E, 1));
    return plus(real_of_int(whole), of_rest);
}

real log2_of(real x) { return logarithm(x, plus(x, NEGATED(REAL_ONE))); }

ulong scaled_logarithm(ulong x, real factor) {
    if (MAGNITUDE(x) == 0) return SIGN | INFINITE;
    if (x >= INFINITE) return x == INFINITE ? x : NOT_A_NUMBER;
    return x == ONE ? 0 : rounded_real(times(log2_of(real_of_double(x)), factor));
}

ulong double_log(ulong x) { return scaled_logarithm(x, LN_2); }

ulong double_log2(ulong x) { return scaled_logarithm(x, REAL_ONE); }

ulong double_log10(ulong x) { return scaled_logarithm(x, LOG10_2); }

ulong double_log1p(ulong x) {
    if (MAGNITUDE(x) == 0 | x == INFINITE) return x;
    if (IS_NAN(x) | x >= (SIGN | ONE)) return x == (SIGN | ONE) ? SIGN | INFINITE : NOT_A_NUMBER;
    real less_one = real_of_double(x);
    return rounded_real(times(logarithm(plus(REAL_ONE, less_one), less_one), LN_2));
}

ulong double_pow(ulong x, ulong y) {
    if (MAGNITUDE(y) == 0 | x == ONE) return ONE;
    if (IS_NAN(x) | IS_NAN(y)) return NOT_A_NUMBER;
    int is_whole = double_trunc(y) == y;
    int is_odd = is_whole & EXPONENT(y) <= 0 & (SIGNIFICAND(y) >> -EXPONENT(y) & 1);
    ulong sign = is_odd ? x & SIGN : 0;
    if (MAGNITUDE(x) == 0 | !IS_FINITE(x)) return sign | (MAGNITUDE(x) == 0 == y >> 63 ? INFINITE : 0);
    if (x & SIGN && !is_whole) return NOT_A_NUMBER;
    return sign | rounded_real(power_of_two(times(real_of_double(y), log2_of(real_of_double(MAGNITUDE(x)))), 0));
}

ulong double_pown(ulong x, ulong n) { return double_pow(x, n); }

ulong double_rsqrt(ulong x) {
    if (MAGNITUDE(x) == 0) return x | INFINITE;
    if (x >= INFINITE) return x == INFINITE ? 0 : NOT_A_NUMBER;
    return rounded_real(over(REAL_ONE, root_of(real_of_double(x))));
}

ulong double_cbrt(ulong x) {
    if (MAGNITUDE(x) == 0 | !IS_FINITE(x)) return IS_NAN(x) ? NOT_A_NUMBER : x;
    return x & SIGN | rounded_real(power_of_two(over(log2_of(real_of_double(MAGNITUDE(x))), real_of_int(3)), 0));
}

ulong double_hypot(ulong x, ulong y) {
    if (MAGNITUDE(x) == INFINITE | MAGNITUDE(y) == INFINITE) return INFINITE;
    if (IS_NAN(x) | IS_NAN(y)) return NOT_A_NUMBER;
    real a = real_of_double(x), b = real_of_double(y);
    return rounded_real(root_of(plus(times(a, a), times(b, b))));
}

// e to the power of the size of x times `factor`, less 1.
real growth(ulong x, int factor) { return power_of_two(times(real_of_double(MAGNITUDE(x)), SCALED(LOG2_E, factor - 1)), 1); }

ulong double_sinh(ulong x) {
    real g = growth(x, 1);
    return IS_NAN(x) ? NOT_A_NUMBER : x & SIGN | rounded_real(SCALED(plus(g, over(g, plus(g, REAL_ONE))), -1));
}

ulong double_cosh(ulong x) {
    real power = plus(growth(x, 1), REAL_ONE);
    return IS_NAN(x) ? NOT_A_NUMBER : rounded_real(SCALED(plus(power, over(REAL_ONE, power)), -1));
}

ulong double_tanh(ulong x) {
    real g = growth(x, 2);
    return IS_NAN(x) ? NOT_A_NUMBER : x & SIGN | rounded_real(over(g, plus(g, real_of_int(2))));
}

// The bits of 2/π, after a word of zeros. They reach far enough for the largest double.
constant ulong two_over_pi[] = {
    0x0000000000000000UL, 0xa2f9836e4e441529UL, 0xfc2757d1f534ddc0UL, 0xdb6295993c439041UL, 0xfe5163abdebbc561UL,
    0xb7246e3a424dd2e0UL, 0x06492eea09d1921cUL, 0xfe1deb1cb129a73eUL, 0xe88235f52ebb4484UL, 0xe99c7026b45f7e41UL,
    0x3991d639835339f4UL, 0x9c845f8bbdf9283bUL, 0x1ff897ffde05980fUL, 0xef2f118b5a0a6d1fUL, 0x6d367ecf27cb09b7UL,
    0x4f463f669e5fea2dUL, 0x7527bac7ebe5f17bUL, 0x3d0739f78a5292eaUL, 0x6bfb5fb11f8d5d08UL, 0x56033046fc7b6babUL,
    0xf0cfbc209af4361dUL
};

// 64 of those bits, from this one on.
ulong bits_of_two_over_pi(int first) {
    return two_over_pi[first >> 6] << first | two_over_pi[(first >> 6) + 1] >> 1 >> ~first;
}

// What remains of a finite x that is not negative, after the nearest number of quarter turns. The lowest two bits of
// that number are the second and third of the last lane.
real within_a_quarter_turn(ulong x) {
    if (x < 0x3fe9000000000000UL) return real_of_double(x);
    // Earlier bits would add only whole turns.
    int first = EXPONENT(x) + 62;
    ulong m = SIGNIFICAND(x), middle = bits_of_two_over_pi(first + 64);
    ulong part = m * middle, low = part + mul_hi(m, bits_of_two_over_pi(first + 128));
    ulong high = m * bits_of_two_over_pi(first) + mul_hi(m, middle) + (low < part);
    uint is_past_half = high >> 61 & 1, quarters = (uint)(high >> 62) + is_past_half;
    ulong flipped = is_past_half ? ULONG_MAX : 0;
    real fraction = plus(real_of((high ^ flipped) << 2 >> 2, -62, is_past_half), real_of(low ^ flipped, -126, is_past_half));
    return times(fraction, SCALED(PI, -1)) | (uint4)(0, 0, 0, (quarters & 3) << 1);
}

// The sine of an angle from `within_a_quarter_turn`, after so many further quarter turns.
real sine(real angle, uint quarters) {
    quarters += angle.w >> 1;
    real r = angle & (uint4)(~0u, ~0u, ~0u, 1);
    uint is_cosine = quarters & 1;
    real value = grown(is_cosine ? REAL_ONE : r, series(NEGATED(times(r, r)), FACTORIALS + !is_cosine, 2, 9 + is_cosine));
    return quarters & 2 ? NEGATED(value) : value;
}

ulong double_sin(ulong x) {
    return IS_FINITE(x) ? x & SIGN ^ rounded_real(sine(within_a_quarter_turn(MAGNITUDE(x)), 0)) : NOT_A_NUMBER;
}

ulong double_cos(ulong x) {
    return IS_FINITE(x) ? rounded_real(sine(within_a_quarter_turn(MAGNITUDE(x)), 1)) : NOT_A_NUMBER;
}

ulong double_tan(ulong x) {
    if (!IS_FINITE(x)) return NOT_A_NUMBER;
    real angle = within_a_quarter_turn(MAGNITUDE(x));
    return x & SIGN ^ rounded_real(over(sine(angle, 0), sine(angle, 1)));
}

// The angle of a point whose y is not negative, from 0 to π. Only the origin has no larger side to divide by.
ulong angle_of(real y, real x) {
    real width = x & (uint4)(~0u, ~0u, ~0u, 0);
    int is_steep = M(y) != 0 & !IS_NEGATIVE(plus(y, NEGATED(width)));
    real s = M(y) == 0 ? y : over(is_steep ? width : y, is_steep ? y : width);
    // Past the tangent of π/8, the series would need too many terms.
    int is_wide = E(s) > -2 | E(s) == -2 & M(s) > 0xd413cccfe7799211UL;
    if (is_wide) s = over(plus(s, NEGATED(REAL_ONE)), plus(s, REAL_ONE));
    real angle = grown(s, series(NEGATED(times(s, s)), ODD_NUMBERS, 1, 25));
    // The angle is so many eighths of a turn, and a small one forwards or back.
    int eighths = is_steep ? 2 - is_wide : is_wide;
    eighths = IS_NEGATIVE(x) ? 4 - eighths : eighths;
    angle = is_steep ^ IS_NEGATIVE(x) ? NEGATED(angle) : angle;
    return MAGNITUDE(rounded_real(plus(times(real_of_int(eighths), SCALED(PI, -2)), angle)));
}

// Beside an infinity, every finite number counts as 0.
real real_or_huge(ulong a) { return SCALED(real_of_double(a), IS_FINITE(a) ? 0 : 9999); }

ulong double_atan2(ulong y, ulong x) {
    return IS_NAN(x) | IS_NAN(y) ? NOT_A_NUMBER : y & SIGN | angle_of(real_or_huge(MAGNITUDE(y)), real_or_huge(x));
}

ulong double_atan(ulong x) { return double_atan2(x, ONE); }

// The other side of a right triangle whose hypotenuse is 1.
real other_side(ulong x) {
    real side = real_of_double(MAGNITUDE(x));
    return root_of(times(plus(REAL_ONE, side), plus(REAL_ONE, NEGATED(side))) & (uint4)(~0u, ~0u, ~0u, 0));
}

ulong double_asin(ulong x) {
    return MAGNITUDE(x) > ONE ? NOT_A_NUMBER : x & SIGN | angle_of(real_of_double(MAGNITUDE(x)), other_side(x));
}

ulong double_acos(ulong x) { return MAGNITUDE(x) > ONE ? NOT_A_NUMBER : angle_of(other_side(x), real_of_double(x)); }
