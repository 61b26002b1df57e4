// What nvcc and the usual headers define. A name that starts with __cl_ is OpenCL's built-in of that name.
#define __CUDACC__ 1
#define __NVCC__ 1
#define __CUDA_ARCH__ 750
#define __CUDACC_VER_MAJOR__ 13
#define CUDART_VERSION 13000
#define CUDA_VERSION 13000
#define __cplusplus 201703L
#define __FILE__ "kernel.cu"
#define __host__
#define __forceinline__ inline
#define __noinline__
#define __grid_constant__
#define __launch_bounds__(threads, ...) __attribute__((launch_bounds(threads)))
#define __builtin_assume(condition)
#define __builtin_expect(value, likely) (value)
#define __align__(bytes) __attribute__((aligned(bytes)))
#define alignas(bytes) __align__(bytes)
#define nullptr ((void *)0)
#define NULL 0L
#define and &&
#define or ||
#define not !
#define NAN __int_as_float(0x7fc00000)
#define CUDART_INF_F INFINITY
#define CUDART_NAN_F __int_as_float(INT_MAX)
#define CUDART_PI_F 3.141592654f
#define CUDART_PI M_PI
#define RAND_MAX INT_MAX
#define __LONG_LONG_MAX__ 0x7fffffffffffffffLL
#define LLONG_MAX __LONG_LONG_MAX__
#define LLONG_MIN (-LLONG_MAX - 1)
#define ULLONG_MAX 0xffffffffffffffffULL
#define SIZE_MAX ULONG_MAX
#define INT8_MAX SCHAR_MAX
#define INT8_MIN SCHAR_MIN
#define INT16_MAX SHRT_MAX
#define INT16_MIN SHRT_MIN
#define INT32_MAX INT_MAX
#define INT32_MIN INT_MIN
#define INT64_MAX LONG_MAX
#define INT64_MIN LONG_MIN
#define UINT8_MAX UCHAR_MAX
#define UINT16_MAX USHRT_MAX
#define UINT32_MAX UINT_MAX
#define UINT64_MAX ULONG_MAX

#define __ldg(pointer) (*(pointer))
#define __ldca(pointer) (*(pointer))
#define __ldcg(pointer) (*(pointer))
#define __ldcs(pointer) (*(pointer))
#define __stcg(pointer, value) (*(pointer) = (value))
#define __stcs(pointer, value) (*(pointer) = (value))
#define __any_sync(mask, holds) (+(__ballot_sync(mask, holds) != 0))
#define __all_sync(mask, holds) (+(__ballot_sync(mask, !(int)(holds)) == 0))
#define __syncthreads_or(holds) (+(__syncthreads_count(holds) != 0))
#define __syncthreads_and(holds) (+(__syncthreads_count(!(int)(holds)) == 0))

#define __popc(x) ((int)__cl_popcount((unsigned)(x)))
#define __popcll(x) ((int)__cl_popcount((unsigned long)(x)))
#define __clz(x) __cl_clz((int)(x))
#define __clzll(x) ((int)__cl_clz((long)(x)))
#define __mul24(a, b) (((int)(a) << 8 >> 8) * ((int)(b) << 8 >> 8))
#define __umul24(a, b) (((unsigned)(a) & 0xffffffu) * ((unsigned)(b) & 0xffffffu))
#define __mulhi(a, b) __cl_mul_hi((int)(a), (int)(b))
#define __umulhi(a, b) __cl_mul_hi((unsigned)(a), (unsigned)(b))
#define __mul64hi(a, b) ((long long)__cl_mul_hi((long)(a), (long)(b)))
#define __umul64hi(a, b) ((unsigned long long)__cl_mul_hi((unsigned long)(a), (unsigned long)(b)))
#define __sad(a, b, sum) (__cl_abs_diff((int)(a), (int)(b)) + (unsigned)(sum))
#define __usad(a, b, sum) (__cl_abs_diff((unsigned)(a), (unsigned)(b)) + (unsigned)(sum))

#define __float_as_int(x) __cl_as_int((float)(x))
#define __float_as_uint(x) __cl_as_uint((float)(x))
#define __int_as_float(x) __cl_as_float((int)(x))
#define __uint_as_float(x) __cl_as_float((unsigned)(x))
#define __double_as_longlong(x) ((long long)__cl_as_long((double)(x)))
#define __longlong_as_double(x) __cl_as_double((long)(x))
#define __float2int_rn(x) __cl_convert_int_sat_rte((float)(x))
#define __float2int_rz(x) __cl_convert_int_sat_rtz((float)(x))
#define __float2int_rd(x) __cl_convert_int_sat_rtn((float)(x))
#define __float2int_ru(x) __cl_convert_int_sat_rtp((float)(x))
#define __float2uint_rn(x) __cl_convert_uint_sat_rte((float)(x))
#define __float2uint_rz(x) __cl_convert_uint_sat_rtz((float)(x))
#define __float2uint_rd(x) __cl_convert_uint_sat_rtn((float)(x))
#define __float2uint_ru(x) __cl_convert_uint_sat_rtp((float)(x))
#define __double2int_rn(x) __cl_convert_int_sat_rte((double)(x))
#define __double2int_rz(x) __cl_convert_int_sat_rtz((double)(x))
#define __double2float_rn(x) ((float)(double)(x))
#define __int2float_rn(x) ((float)(int)(x))
#define __uint2float_rn(x) ((float)(unsigned)(x))
#define __int2double_rn(x) ((double)(int)(x))
#define lrintf(x) ((long)rintf(x))
#define lrint(x) ((long)rint(x))
#define llrintf(x) ((long long)rintf(x))
#define llrint(x) ((long long)rint(x))
#define scalbnf(x, n) ldexpf(x, n)
#define scalbn(x, n) ldexp(x, n)
#define lroundf(x) ((long)roundf(x))
#define nearbyintf(x) rintf(x)

#define __fadd_rn(a, b) ((float)(a) + (float)(b))
#define __fsub_rn(a, b) ((float)(a) - (float)(b))
#define __fmul_rn(a, b) ((float)(a) * (float)(b))
#define __fdiv_rn(a, b) ((float)(a) / (float)(b))
#define __powf(x, y) __cl_powr((float)(x), (float)(y))
#define fdividef(a, b) __fdiv_rn(a, b)
#define __frcp_rn(x) __fdiv_rn(1, x)
#define __fsqrt_rn(x) sqrtf(x)
#define __frsqrt_rn(x) rsqrtf(x)
#define __fmaf_rn(a, b, c) fmaf(a, b, c)
#define __saturatef(x) fminf(fmaxf(x, 0), 1)
#define __sincosf(x, sine, cosine) sincosf(x, sine, cosine)
#define normcdff(x) (0.5f * erfcf((float)(x) * -0.70710678f))
