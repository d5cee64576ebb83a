/* Inflating by sections. An input is a bare deflate stream, which is cut into very short ones. */
#include "fuzz/fuzz.h"

#include "io/deflate/speculation.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

enum { ROOM = 1 << 19 };

static uint8_t together[ROOM], alone[ROOM];

static void add_seeds(void)
{
    for (unsigned i = 0, state = 1; i < ROOM; i++) {
        state = state * 1664525 + 1013904223;
        alone[i] = i > 300 && state >> 24 ? alone[i - 300] : (uint8_t)(state >> 20 & 7);
    }
    static const int endings[] = {Z_BLOCK, Z_SYNC_FLUSH, Z_FULL_FLUSH};
    for (int kind = 0; kind < 3; kind++) {
        z_stream stream = {alone, .next_out = together, .avail_out = ROOM};
        require(deflateInit2(&stream, 6, Z_DEFLATED, -MAX_WBITS, 8, 0) == Z_OK, "zlib starts");
        for (int block = 0; block < 8; block++) {
            stream.avail_in = 40000;
            deflate(&stream, block < 7 ? endings[kind] : Z_FINISH);
        }
        put_file("seed", together, stream.total_out);
        add_seed("", "seed");
        deflateEnd(&stream);
    }
}

static bool inflates(int descriptor, speculation *plan, uint8_t *to, size_t *count)
{
    static decoder stream;
    static decoder_source source;
    source.descriptor = descriptor;
    decoder_start(&stream, 0, NULL);
    size_t first = 0;
    bool is_read =
        (!plan || speculation_run(plan, &stream, to, ROOM, &first) == VXG_OK) &&
        decoder_run(&stream, &source, INT64_MAX, to + first, ROOM - first, count) == VXG_OK;
    *count += first;
    return is_accepted(is_read) && decoder_has_ended(&stream) && *count < ROOM;
}

static void try_input(char *input, size_t size)
{
    put_file("stream", input, size);
    speculation plan = {open("stream", O_RDONLY), 3,    (int64_t)size,
                        2 + (int64_t)size % 7,    true, .section_room = ROOM / 4};
    size_t count = 0, wanted = 0;
    bool is_whole = inflates(plan.descriptor, &plan, together, &count);
    require(is_whole == inflates(plan.descriptor, NULL, alone, &wanted),
            "sections accept what one decoder does");
    require(!is_whole || (count == wanted && memcmp(together, alone, count) == 0),
            "sections give the bytes of one decoder");
    close(plan.descriptor);
}

const fuzzer deflate_fuzzer = {"deflate", add_seeds, try_input};
