/* Inflates any deflate stream on several threads, without an index.
 *
 * Each worker inflates a section from where a block seems to start. Its bytes count only if the
 * section before ends exactly there. Otherwise that one's decoder carries on through the section.
 * So a wrong guess costs time, and the bytes are always those that one decoder would give.
 *
 * A section may copy from the window before it, which is not known yet. The idea of marking such
 * bytes and filling them in later is Kerbiriou and Chikhi's (pugz, 2019). Here two decoders run
 * with different made-up windows: a byte on which they agree is right, and any other pair tells the
 * place in the window. Once they agree for a window's length, the second one stops. */
#ifndef IO_DEFLATE_SPECULATION_H
#define IO_DEFLATE_SPECULATION_H

#include "io/deflate/decoder.h"

typedef struct speculation {
    int descriptor, workers;
    /* The compressed bytes to go through, from the decoder's place on, and how to divide them. */
    int64_t compressed_bytes, sections;
    bool reaches_end; /* the last section goes on to the end of the stream */
    /* The most that a section may inflate to. Each worker reserves twice that. */
    size_t section_room;

    /* Set by the run: the bytes that came from guesses, and whether those were worth the work. */
    size_t guessed_bytes;
    bool has_paid;
} speculation;

/* Like decoder_run, but it may stop sooner. The decoder must be detached, and is so afterwards. */
vxg_status speculation_run(speculation *plan, decoder *stream, uint8_t *to, size_t room,
                           size_t *made);

#endif
