#include "io/deflate/decoder.h"

#include "core/cancellation.h"
#include "core/error.h"
#include "core/region.h"
#include "io/descriptor.h"

enum { LARGEST_CALL = 1 << 24 };

vxg_status fail_damaged_stream(const char *cause)
{
    return vxg_fail(VXG_ERROR_IO, "the compressed data are damaged: %s", cause);
}

void decoder_start(decoder *self, int64_t bit, const uint8_t *window)
{
    isal_inflate_init(&self->state);
    if (window)
        isal_inflate_set_dict(&self->state, (uint8_t *)window, WINDOW_BYTES);
    self->offset = bit / 8;
    self->skipped_bits = (int)(bit % 8);
}

static void feed(decoder *self, const uint8_t *bytes, size_t count)
{
    struct inflate_state *state = &self->state;
    self->offset += (int64_t)count;
    state->next_in = (uint8_t *)bytes;
    state->avail_in = (uint32_t)count;
    if (self->skipped_bits && count) {
        state->read_in = *state->next_in++ >> self->skipped_bits;
        state->read_in_length = 8 - self->skipped_bits;
        state->avail_in--;
        self->skipped_bits = 0;
    }
}

/* Little is fetched for little `room`, since the reader may be about to jump. */
static vxg_status fetch(decoder *self, decoder_source *from, int64_t last_bit, size_t room)
{
    int64_t most = min_i64(max_i64((int64_t)room / 2, WINDOW_BYTES), sizeof from->buffer);
    int64_t wanted = min_i64(last_bit / 8 + (last_bit % 8 > 0) - self->offset, most);
    size_t got = 0;
    TRY(descriptor_read(from->descriptor, self->offset, from->buffer, (size_t)max_i64(wanted, 0),
                        &got));
    feed(self, from->buffer, got);
    return VXG_OK;
}

vxg_status decoder_run(decoder *self, decoder_source *from, int64_t last_bit, uint8_t *to,
                       size_t room, size_t *made)
{
    struct inflate_state *state = &self->state;
    for (*made = 0; *made < room && !decoder_has_ended(self);) {
        TRY(cancellation_check());
        int64_t offset = self->offset;
        bool was_dry = state->avail_in == 0;
        if (was_dry)
            TRY(fetch(self, from, last_bit, room));
        state->next_out = to + *made;
        state->avail_out = room - *made < LARGEST_CALL ? (uint32_t)(room - *made) : LARGEST_CALL;
        int code = isal_inflate(state);
        if (code != ISAL_DECOMP_OK)
            return fail_damaged_stream(code == ISAL_INVALID_LOOKBACK ? "a distance is too far back"
                                       : code == ISAL_INVALID_SYMBOL ? "a code is invalid"
                                                                     : "a block is invalid");
        *made = (size_t)(state->next_out - to);
        if (was_dry && self->offset == offset && state->avail_out > 0)
            break;
    }
    return VXG_OK;
}

int64_t decoder_find_end(decoder *self, const uint8_t *bytes, size_t count, int64_t bit,
                         uint8_t *spare, size_t room)
{
    decoder_start(self, bit, spare);
    feed(self, bytes + bit / 8, count - (size_t)bit / 8);
    self->state.next_out = spare;
    self->state.avail_out = (uint32_t)room;
    return isal_inflate(&self->state) == ISAL_DECOMP_OK && decoder_has_ended(self)
               ? decoder_place(self)
               : -1;
}

void decoder_detach(decoder *self)
{
    self->offset -= self->state.avail_in;
    self->state.avail_in = 0;
}

int64_t decoder_place(const decoder *self)
{
    const struct inflate_state *state = &self->state;
    return 8 * (self->offset - state->avail_in - state->tmp_in_size) - state->read_in_length +
           self->skipped_bits;
}

bool decoder_is_at_block(const decoder *self, int64_t bit)
{
    const struct inflate_state *state = &self->state;
    return (state->block_state == ISAL_BLOCK_NEW_HDR || state->block_state == ISAL_BLOCK_HDR) &&
           state->tmp_out_processed == state->tmp_out_valid && decoder_place(self) == bit;
}

bool decoder_has_ended(const decoder *self)
{
    return self->state.block_state == ISAL_BLOCK_FINISH;
}
