/* Reads a file from front to back: lines, words and bytes, inflating them if asked to. */
#ifndef IO_INPUT_H
#define IO_INPUT_H

#include "core/text.h"

enum { LONGEST_HEADER = 16 << 20, LONGEST_WORD = 400, BEST_DEFLATE_RATIO = 1032 };

typedef struct input input;

/* NULL, with a message, if it fails. */
input *input_open(const char *path);
/* Up to `count` bytes from the start of a file. */
vxg_status input_file_start(const char *path, void *bytes, size_t count, size_t *got);
/* Appends a whole file of up to LONGEST_HEADER bytes. */
vxg_status input_whole_header(const char *path, text *content);
void input_close(input *from);
/* Closes the descriptor and keeps the position. The caller must resume with the same file. */
void input_suspend(input *from);
bool input_is_suspended(const input *from);
vxg_status input_resume(input *from, const char *path);
int64_t input_file_size(const input *from);
/* In the file, or in the inflated stream once there is one. */
int64_t input_position(const input *from);

/* What follows is a zlib or gzip stream. With the bytes that it is `expected` to hold, and not 0,
 * several threads can inflate it. */
vxg_status input_inflate(input *from, int64_t expected);
/* What follows is a bzip2 stream. */
vxg_status input_start_bzip2(input *from);
/* Checks the stream's checksum, if its end is near. */
vxg_status input_finish(input *from);

/* All that it takes to go on from the present position, later. NULL without memory. */
typedef struct input_state input_state;
input_state *input_save(input *from);
void input_restore(input *from, const input_state *state);
void input_state_free(input_state *state);

/* Gives fewer bytes only at the end. Large reads go straight to `bytes`. */
vxg_status input_read_some(input *from, void *bytes, size_t count, size_t *got);
/* These two fail if the input ends too soon. */
vxg_status input_read(input *from, void *bytes, size_t count);
vxg_status input_skip(input *from, int64_t count);

/* The next line of a header, without the blanks around it or a byte-order mark; NULL at the end.
 * It may be changed in place, and lasts until the next call. */
vxg_status input_line(input *from, char **line);
/* The next run of characters between blanks; empty at the end. */
vxg_status input_word(input *from, char word[LONGEST_WORD]);

vxg_status fail_truncated(int64_t promised, int64_t held);
vxg_status fail_long_header(void);

#endif
