/* The few primitives that Cython cannot spell: CPU detection, hints on memory and a vector of LANES floats. */
#ifndef CW2V_SIMD_H
#define CW2V_SIMD_H

#if defined(__GNUC__) && defined(__x86_64__)
#define cpu_has_avx2() (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
#define cpu_has_avx512() (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl"))
#else
#define cpu_has_avx2() 0
#define cpu_has_avx512() 0
#endif

/* A table that is read at random misses the TLB far less on huge pages. It is only advice. */
#if defined(__linux__)
#include <stdint.h>
#include <sys/mman.h>
#endif
#ifdef MADV_HUGEPAGE
static inline void prefer_huge_pages(void *memory, size_t size) {
    size_t skip = -(uintptr_t)memory % 4096;
    if (size >= 1 << 22) madvise((char *)memory + skip, size - skip, MADV_HUGEPAGE);
}
#else
#define prefer_huge_pages(memory, size)
#endif

#ifdef __GNUC__
#define prefetch(address) __builtin_prefetch(address, 1)
#define prefetch_read(address) __builtin_prefetch(address, 0)
#else
#define prefetch(address) ((void)(address))
#define prefetch_read(address) ((void)(address))
#endif

#ifdef LANES
typedef float vec __attribute__((vector_size(4 * LANES)));
typedef float unaligned_vec __attribute__((vector_size(4 * LANES), aligned(4)));
typedef float quad __attribute__((vector_size(16), aligned(4)));
typedef int lane_indices __attribute__((vector_size(4 * LANES)));

#ifdef __AVX2__
#include <immintrin.h>
#endif

#define load(address) ((vec)(*(const unaligned_vec *)(address)))
#define store(address, value) (*(unaligned_vec *)(address) = (value))
#define splat(x) ((float)(x) - (vec){0})

/* Without this, GCC repeats a load in each instruction that uses the value. */
static inline vec in_register(vec value) {
#if (LANES == 8 && defined(__AVX2__)) || defined(__AVX512F__)
    __asm__("" : "+v"(value));
#endif
    return value;
}

/* Hides how an address was made, or GCC keeps each of a row's offsets on the stack. */
static inline float *opaque(const float *address) {
    __asm__("" : "+r"(address));
    return (float *)address;
}

/* MIX(a, b, i, j) picks (a[i], a[j], b[i], b[j]) within every group of four lanes. */
#define PICK(at, i, j) at + i, at + j, LANES + at + i, LANES + at + j
#if LANES == 4
#define PICKS(i, j) PICK(0, i, j)
#elif LANES == 8
#define PICKS(i, j) PICK(0, i, j), PICK(4, i, j)
#else
#define PICKS(i, j) PICK(0, i, j), PICK(4, i, j), PICK(8, i, j), PICK(12, i, j)
#endif
#ifdef __clang__
#define MIX(a, b, i, j) __builtin_shufflevector(a, b, PICKS(i, j))
#else
#define MIX(a, b, i, j) __builtin_shuffle(a, b, (lane_indices){PICKS(i, j)})
#endif

static inline vec add_neighbours(vec a, vec b) { return MIX(a, b, 0, 2) + MIX(a, b, 1, 3); }

/* out[0..3] = the sums of the lanes of a, b, c and d. */
static inline void store_sums(float *out, vec a, vec b, vec c, vec d) {
    union { vec whole; quad part[LANES / 4]; } sums = {add_neighbours(add_neighbours(a, b), add_neighbours(c, d))};
    quad total = sums.part[0];
    for (int i = 1; i < LANES / 4; i++) total += sums.part[i];
    *(quad *)out = total;
}

/* As `load`, for what store_sums has just written: one wide load would have to wait for the narrow stores. */
static inline vec load_sums(const float *sums) {
#if LANES == 16 && defined(__AVX512F__)
    __m512 whole = _mm512_insertf32x4(_mm512_castps128_ps512(_mm_loadu_ps(sums)), _mm_loadu_ps(sums + 4), 1);
    return (vec)_mm512_insertf32x4(_mm512_insertf32x4(whole, _mm_loadu_ps(sums + 8), 2), _mm_loadu_ps(sums + 12), 3);
#elif LANES == 8 && defined(__AVX2__)
    return (vec)_mm256_insertf128_ps(_mm256_castps128_ps256(_mm_loadu_ps(sums)), _mm_loadu_ps(sums + 4), 1);
#else
    return load(sums);
#endif
}

static inline vec magnitude(vec x) { return (vec)((lane_indices)x & 0x7FFFFFFF); }

/* x, negated where `sign` is negative. */
static inline vec times_sign(vec x, vec sign) { return (vec)((lane_indices)x ^ ((lane_indices)sign & ~0x7FFFFFFF)); }

/* Also `limit` where x is NaN. */
static inline vec at_most(vec x, vec limit) {
    lane_indices is_less = x < limit;
    return (vec)(((lane_indices)x & is_less) | ((lane_indices)limit & ~is_less));
}

/* table[floor(place)], from a table of 16, which fits in one or two registers. */
static inline vec look_up(const float *table, vec place) {
    lane_indices slots = __builtin_convertvector(place, lane_indices);
#if LANES == 16 && !defined(__clang__)
    return __builtin_shuffle(load(table), slots);
#elif LANES == 8 && !defined(__clang__)
    return __builtin_shuffle(load(table), load(table + 8), slots);
#else
    for (int i = 0; i < LANES; i++) place[i] = table[slots[i]];
    return place;
#endif
}

#else /* The same for one float at a time. */
#include <math.h>
#define LANES 1
typedef float vec;
#define load(address) (*(address))
#define store(address, value) (*(address) = (value))
#define splat(x) ((float)(x))
#define store_sums(out, a, b, c, d) ((out)[0] = (a), (out)[1] = (b), (out)[2] = (c), (out)[3] = (d))
#define load_sums load
#define magnitude(x) fabsf(x)
#define times_sign(x, sign) ((x) * copysignf(1, sign))
#define at_most(x, limit) ((x) < (limit) ? (x) : (limit))
#define look_up(table, place) ((table)[(int)(place)])
#endif
#endif
