/* What Cython cannot say: a prefetch, and loops that are compiled for the CPU that runs them. */

#include <stddef.h>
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
                          const float *right, const float *bias, float *sums, int width) {
    float tile[TILE][LANES];
    for (int row = 0; row < n_rows; row++) {
        const float *start = bias ? bias : sums + row * width;
#pragma omp simd
        for (int lane = 0; lane < LANES; lane++) tile[row][lane] = start[lane];
    }
    for (int step = 0; step < depth; step++, left++, right += width)
        for (int row = 0; row < n_rows; row++)
#pragma omp simd
            for (int lane = 0; lane < LANES; lane++)
                tile[row][lane] += left[row * left_stride] * right[lane];
    for (int row = 0; row < n_rows; row++)
#pragma omp simd
        for (int lane = 0; lane < LANES; lane++) sums[row * width + lane] = tile[row][lane];
}

/* sums = left @ right + bias, of shapes (n_rows, width), (n_rows, depth), (depth, width) and
   (width,). With no bias, sums += left @ right. */
KERNEL void multiply_add(int n_rows, int depth, const float *left, int left_stride,
                         const float *right, const float *bias, float *sums, int width) {
    for (int column = 0; column < width; column += LANES) {
        const float *start = bias ? bias + column : NULL;
        int row = 0;
        for (; row + TILE <= n_rows; row += TILE)
            multiply_tile(TILE, depth, left + row * left_stride, left_stride, right + column, start,
                          sums + row * width + column, width);
        for (; row < n_rows; row++)
            multiply_tile(1, depth, left + row * left_stride, left_stride, right + column, start,
                          sums + row * width + column, width);
    }
}

/* By halves, since a compiler may not reorder a plain sum. */
INLINE float sum_lanes(float *sums) {
#pragma omp simd
    for (int lane = 0; lane < 16; lane++) sums[lane] += sums[lane + 16];
#pragma omp simd
    for (int lane = 0; lane < 8; lane++) sums[lane] += sums[lane + 8];
#pragma omp simd
    for (int lane = 0; lane < 4; lane++) sums[lane] += sums[lane + 4];
    return (sums[0] + sums[2]) + (sums[1] + sums[3]);
}

INLINE void dot_tile(int n_rows, const float *rows, const float *vector, int width, float *dots) {
    float tile[TILE][LANES];
    for (int row = 0; row < n_rows; row++)
#pragma omp simd
        for (int lane = 0; lane < LANES; lane++)
            tile[row][lane] = rows[row * width + lane] * vector[lane];
    for (int column = LANES; column < width; column += LANES)
        for (int row = 0; row < n_rows; row++)
#pragma omp simd
            for (int lane = 0; lane < LANES; lane++)
                tile[row][lane] += rows[row * width + column + lane] * vector[column + lane];
    for (int row = 0; row < n_rows; row++) dots[row] = sum_lanes(tile[row]);
}

/* dots = rows @ vector, of shapes (n_rows,), (n_rows, width) and (width,). */
KERNEL void dot_rows(int n_rows, const float *rows, const float *vector, int width, float *dots) {
    int row = 0;
    for (; row + TILE <= n_rows; row += TILE)
        dot_tile(TILE, rows + row * width, vector, width, dots + row);
    for (; row < n_rows; row++) dot_tile(1, rows + row * width, vector, width, dots + row);
}

/* The rest take any width. */

KERNEL float dot(const float *left, const float *right, int width) {
    int column = width / LANES * LANES;
    float total = 0;
    if (column) dot_tile(1, left, right, column, &total);
    for (; column < width; column++) total += left[column] * right[column];
    return total;
}

KERNEL void multiply(float *values, float factor, int count) {
    for (int place = 0; place < count; place++) values[place] *= factor;
}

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

/* From finite float16 values. The product moves the exponent to float32's bias. */
KERNEL void widen(float *row, const uint16_t *halves, int width) {
    for (int column = 0; column < width; column++) {
        uint32_t half = halves[column];
        union { uint32_t bits; float value; } moved = {(half & 0x8000) << 16 | (half & 0x7FFF) << 13};
        row[column] = moved.value * 0x1p112f;
    }
}

KERNEL void relu(float *values, int count) {
    for (int place = 0; place < count; place++)
        values[place] = values[place] > 0 ? values[place] : 0;
}
