from libc.math cimport INFINITY, expf, sqrtf
from libc.stdint cimport int8_t, uint16_t


cdef extern from "native.h" nogil:
    enum: LANES

    void prefetch(const void* address)
    void multiply_add(
        int n_rows, int depth, const float* left, int left_stride, const float* right,
        const float* bias, float* sums, int width,
    )
    void dot_rows(int n_rows, const float* rows, const float* vector, int width, float* dots)
    float dot(const float* left, const float* right, int width)
    void multiply(float* values, float factor, int count)
    void add_scaled(float* sums, const float* row, float weight, int width)
    void centre(float* centred, const float* row, const float* mean, float factor, int width)
    void dequantise(float* row, const int8_t* codes, float scale, int width)
    void widen(float* row, const uint16_t* halves, int width)
    void relu(float* values, int count)


cdef inline void prefetch_all(const void* start, size_t n_bytes) noexcept nogil:
    cdef size_t offset
    for offset in range(0, n_bytes + <size_t>start % 64, 64):
        prefetch(<const char*>start + offset)


cdef inline float norm(const float* vector, int width) noexcept nogil:
    return sqrtf(dot(vector, vector, width))


cdef inline void softmax(const float* scores, int count, float* shares) noexcept nogil:
    cdef int item
    cdef float highest = -INFINITY, total = 0
    for item in range(count):
        highest = max(highest, scores[item])
    for item in range(count):
        shares[item] = expf(scores[item] - highest)
        total += shares[item]
    multiply(shares, 1 / total, count)
