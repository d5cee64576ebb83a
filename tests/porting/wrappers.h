/* The wrappers in wrappers.cu. Their pointers are the device's. */
#ifndef TESTS_PORTING_WRAPPERS_H
#define TESTS_PORTING_WRAPPERS_H

#ifdef __cplusplus
extern "C" {
#endif

/* Allocates over the pointers that it is given, so that nothing comes out. */
void gradient_with_own_memory(const float *in, float *x, float *y, float *z, int count);
void sample_own_textures(const float *in, float *out);
/* Twice the input, reversed, and then 10, 20, 30 added in turn. */
void reverse_in_steps(const float *in, float *scratch, float *out, int count, void *stream);
void launch_too_large(float *out, int asks_for_the_error);
void copy_too_much_to_symbol(void);
void trap_in_kernel(void);
/* Takes long enough on a card for a missing order to show. */
void add_one_slowly(const float *in, float *out, void *stream);
void *new_non_blocking_stream(void);
const char *text_like_a_launch(void);

#ifdef __cplusplus
}
#endif

#endif
