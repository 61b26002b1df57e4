// The types and functions of CUDA's headers that can be written in CUDA itself.
typedef unsigned long size_t, uintptr_t, uint64_t, ulong;
typedef long ptrdiff_t, ssize_t, intptr_t, int64_t;
typedef unsigned uint, uint32_t;
typedef int int32_t;
typedef unsigned short ushort, uint16_t;
typedef short int16_t;
typedef unsigned char uint8_t, u_char;
typedef signed char int8_t;

// A vector of three is not padded, unlike OpenCL's.
#define __VECTORS(name, T, four_bytes) \
    struct name##1 { T x; }; \
    struct __align__(2 * sizeof(T)) name##2 { T x, y; }; \
    struct name##3 { T x, y, z; }; \
    struct __align__(four_bytes) name##4 { T x, y, z, w; }; \
    __device__ name##1 make_##name##1(T x) { return {x}; } \
    __device__ name##2 make_##name##2(T x, T y) { return {x, y}; } \
    __device__ name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; } \
    __device__ name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
__VECTORS(char, signed char, 4)
__VECTORS(uchar, unsigned char, 4)
__VECTORS(short, short, 8)
__VECTORS(ushort, unsigned short, 8)
__VECTORS(int, int, 16)
__VECTORS(uint, unsigned, 16)
__VECTORS(long, long, 16)
__VECTORS(ulong, unsigned long, 16)
__VECTORS(longlong, long long, 16)
__VECTORS(ulonglong, unsigned long long, 16)
__VECTORS(float, float, 16)
__VECTORS(double, double, 16)

struct dim3 {
    unsigned x, y, z;
    __device__ dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
    __device__ dim3(uint3 other) : x(other.x), y(other.y), z(other.z) {}
    __device__ operator uint3() const { return {x, y, z}; }
};

__device__ void sincosf(float x, float *sine, float *cosine) { *sine = sinf(x); *cosine = cosf(x); }
__device__ void sincos(float x, float *sine, float *cosine) { sincosf(x, sine, cosine); }
__device__ void sincos(double x, double *sine, double *cosine) { *sine = sin(x); *cosine = cos(x); }
// It multiplies by the reciprocal, which is too small for a float where the divisor is past 2^126.
__device__ float __fdividef(float x, float y) { return fabsf(y) > 0x1p126f ? x * copysignf(0, y) : x / y; }
__device__ int __ffs(int x) { return x == 0 ? 0 : __cl_ctz(x) + 1; }
__device__ int __ffsll(long long x) { return x == 0 ? 0 : __cl_ctz(x) + 1; }
__device__ unsigned __brev(unsigned x) {
    unsigned reversed = 0;
    for (int bit = 0; bit < 32; bit++) reversed |= (x >> bit & 1) << (31 - bit);
    return reversed;
}
__device__ int __syncthreads_count(int holds) {
    __shared__ int votes;
    // Any thread may have returned, so each that is left clears the count.
    atomicExch(&votes, 0);
    __syncthreads();
    if (holds) atomicAdd(&votes, 1);
    __syncthreads();
    int count = votes;
    __syncthreads();
    return count;
}

template <class T> __device__ void swap(T &a, T &b) { T old = a; a = b; b = old; }
template <class T> struct numeric_limits {
    static constexpr bool is_integer = T(0.5) == T(0), is_signed = T(-1) < T(0);
    __device__ static constexpr T max() {
        return is_integer ? T(ULONG_MAX >> (64 - 8 * sizeof(T) + is_signed)) : sizeof(T) == 4 ? T(FLT_MAX) : T(DBL_MAX);
    }
    __device__ static constexpr T lowest() { return is_signed ? T(-max() - is_integer) : T(0); }
    __device__ static constexpr T min() { return is_integer ? lowest() : sizeof(T) == 4 ? T(FLT_MIN) : T(DBL_MIN); }
    __device__ static constexpr T epsilon() { return is_integer ? T(0) : sizeof(T) == 4 ? T(FLT_EPSILON) : T(DBL_EPSILON); }
    __device__ static constexpr T infinity() { return is_integer ? T(0) : T(INFINITY); }
};

namespace cooperative_groups {
#define __RANK_IN_BLOCK __cl_get_local_linear_id()
#define __BLOCK_SIZE (blockDim.x * blockDim.y * blockDim.z)
#define __TILE_START(threads) (__RANK_IN_BLOCK % 32 / (threads) * (threads))
#define __TILE_MASK(threads) (UINT_MAX >> (32 - (threads)) << __TILE_START(threads))

struct thread_group {
    unsigned threads;
    __device__ unsigned size() const { return threads; }
    __device__ unsigned num_threads() const { return threads; }
    __device__ unsigned thread_rank() const { return __RANK_IN_BLOCK % threads; }
    __device__ void sync() const { if (threads == __BLOCK_SIZE) __syncthreads(); else __syncwarp(__TILE_MASK(threads)); }
};

struct thread_block {
    __device__ static unsigned size() { return __BLOCK_SIZE; }
    __device__ static unsigned num_threads() { return __BLOCK_SIZE; }
    __device__ static unsigned thread_rank() { return __RANK_IN_BLOCK; }
    __device__ static dim3 thread_index() { return threadIdx; }
    __device__ static dim3 group_index() { return blockIdx; }
    __device__ static dim3 group_dim() { return blockDim; }
    __device__ static dim3 dim_threads() { return blockDim; }
    __device__ static void sync() { __syncthreads(); }
    __device__ operator thread_group() const { return {__BLOCK_SIZE}; }
};

template <unsigned N, class Parent = void> struct thread_block_tile {
    unsigned parent_threads;
    __device__ static constexpr unsigned size() { return N; }
    __device__ static constexpr unsigned num_threads() { return N; }
    __device__ static unsigned thread_rank() { return __RANK_IN_BLOCK % N; }
    __device__ unsigned meta_group_rank() const { return __RANK_IN_BLOCK % parent_threads / N; }
    __device__ unsigned meta_group_size() const { return (parent_threads + N - 1) / N; }
    __device__ static void sync() { __syncwarp(__TILE_MASK(N)); }
    __device__ static unsigned ballot(int holds) { return __ballot_sync(__TILE_MASK(N), holds) >> __TILE_START(N); }
    __device__ static int any(int holds) { return ballot(holds) != 0; }
    __device__ static int all(int holds) { return ballot(!holds) == 0; }
    template <class T> __device__ static T shfl(T value, int lane) { return __shfl_sync(__TILE_MASK(N), value, lane, N); }
    template <class T> __device__ static T shfl_up(T value, int by) { return __shfl_up_sync(__TILE_MASK(N), value, by, N); }
    template <class T> __device__ static T shfl_down(T value, int by) { return __shfl_down_sync(__TILE_MASK(N), value, by, N); }
    template <class T> __device__ static T shfl_xor(T value, int bits) { return __shfl_xor_sync(__TILE_MASK(N), value, bits, N); }
    __device__ operator thread_group() const { return {N}; }
};

__device__ thread_block this_thread_block() { return {}; }
__device__ thread_group tiled_partition(thread_group parent, unsigned threads) { return {threads}; }
template <unsigned N, class Group> __device__ thread_block_tile<N> tiled_partition(Group parent) {
    static_assert(N <= 32, "A tile lies within a warp.");
    return {parent.size()};
}
template <class Group> __device__ void sync(Group group) { group.sync(); }

template <class T> struct plus { __device__ T operator()(T a, T b) const { return a + b; } };
template <class T> struct less { __device__ T operator()(T a, T b) const { return b < a ? b : a; } };
template <class T> struct greater { __device__ T operator()(T a, T b) const { return a < b ? b : a; } };
template <unsigned N, class T, class Combine> __device__ T reduce(thread_block_tile<N> tile, T value, Combine combine) {
    for (int bits = N / 2; bits > 0; bits /= 2) value = combine(value, tile.shfl_xor(value, bits));
    return value;
}
}
