/* What Cython cannot say: a prefetch, and loops that are compiled for the CPU that runs them. */

#include <stdint.h>

#if defined(__GNUC__)
#define prefetch(address) __builtin_prefetch(address)
#define INLINE static inline __attribute__((always_inline))
#else
#define prefetch(address) ((void)(address))
#define INLINE static inline
#endif

/* A wheel must run on any x86-64, so these get versions with AVX2 and AVX-512 too. */
#if defined(__x86_64__) && defined(__GLIBC__) && __GNUC__ >= 12
#define KERNEL \
    static __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default"), unused))
#else
#define KERNEL static inline
#endif

/* Rows are padded to a multiple of LANES. TILE rows of LANES sums fit in the registers. */
enum { LANES = 32, TILE = 3 };

INLINE void multiply_tile(int n_rows, int depth, const float *left, int left_stride,
                          const float *right, float *sums, int width) {
    float tile[TILE][LANES];
    for (int row = 0; row < n_rows; row++)
        for (int lane = 0; lane < LANES; lane++) tile[row][lane] = sums[row * width + lane];
    for (int step = 0; step < depth; step++, left++, right += width)
        for (int row = 0; row < n_rows; row++)
#pragma omp simd
            for (int lane = 0; lane < LANES; lane++)
                tile[row][lane] += left[row * left_stride] * right[lane];
    for (int row = 0; row < n_rows; row++)
        for (int lane = 0; lane < LANES; lane++) sums[row * width + lane] = tile[row][lane];
}

/* sums += left @ right, of shapes (n_rows, width), (n_rows, depth) and (depth, width). */
KERNEL void multiply_add(int n_rows, int depth, const float *left, int left_stride,
                         const float *right, float *sums, int width) {
    for (int column = 0; column < width; column += LANES) {
        int row = 0;
        for (; row + TILE <= n_rows; row += TILE)
            multiply_tile(TILE, depth, left + row * left_stride, left_stride, right + column,
                          sums + row * width + column, width);
        for (; row < n_rows; row++)
            multiply_tile(1, depth, left + row * left_stride, left_stride, right + column,
                          sums + row * width + column, width);
    }
}

KERNEL float dot(const float *left, const float *right, int width) {
    float sums[LANES] = {0};
    for (int column = 0; column < width; column += LANES)
#pragma omp simd
        for (int lane = 0; lane < LANES; lane++)
            sums[lane] += left[column + lane] * right[column + lane];
    float total = 0;
#pragma omp simd reduction(+ : total)
    for (int lane = 0; lane < LANES / 2; lane++) total += sums[lane] + sums[lane + LANES / 2];
    return total;
}

/* The rest take any width. */

KERNEL void add_scaled(float *sums, const float *row, float weight, int width) {
    for (int column = 0; column < width; column++) sums[column] += weight * row[column];
}

KERNEL void centre(float *centred, const float *row, const float *mean, float factor, int width) {
    for (int column = 0; column < width; column++)
        centred[column] = (row[column] - mean[column]) * factor;
}

KERNEL void dequantise(float *row, const int8_t *codes, float scale, int width) {
    for (int column = 0; column < width; column++) row[column] = codes[column] * scale;
}

KERNEL void relu(float *values, int count) {
    for (int place = 0; place < count; place++)
        values[place] = values[place] > 0 ? values[place] : 0;
}
