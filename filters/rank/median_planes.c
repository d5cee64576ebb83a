/* Chooses the tile and the block for radix selection on bit planes, and launches it. */
#include "median_planes.h"

#include "kernels/rank/median_planes.cu.h"

enum { LONGEST_SIDE = 8, FEWEST_THREADS = 64, MOST_THREADS = 256, SHARED_BYTES = 32 << 10 };

typedef struct plane_tile {
    int64_t y, z;  /* its outputs */
    int64_t words; /* in the mask of a section */
} plane_tile;

/* A larger tile shares the slicing of a section, but may have more words to count. */
static plane_tile choose_tile(const rank_work *work)
{
    const int64_t *width = work->window.width, *size = work->out->info->size;
    plane_tile best = {1, 1, 0};
    double least = 0;
    for (int64_t z = 1; z <= smaller(LONGEST_SIDE, size[2]); z++) {
        for (int64_t y = 1; y <= smaller(LONGEST_SIDE, size[1]); y++) {
            int64_t words = parts((width[1] + y - 1) * (width[2] + z - 1) * width[3], 32);
            /* Slicing a word takes about as long as six outputs take to count it. */
            double cost = (double)words * ((double)width[0] + 6 / (double)(y * z));
            if (!best.words || cost < least)
                best = (plane_tile){y, z, words}, least = cost;
        }
    }
    return best;
}

static int64_t shared_bytes(const rank_work *work, const plane_tile *tile, int threads)
{
    return threads * tile->words * 32 * (int64_t)work->key_size;
}

/* With more words in a window, sorted tiles are faster. They sort less around a flat window. */
static int64_t most_words(const rank_work *work)
{
    const int64_t *width = work->window.width;
    if (width[2] * width[3] > 1)
        return 60;
    return work->key_size < 8 ? 25 : 0;
}

bool median_planes_suit(const rank_work *work)
{
    const int64_t *width = work->window.width;
    if (!work->on_device || width[0] > FEWEST_THREADS / 2 || volume(width) > 32 * most_words(work))
        return false;
    plane_tile tile = choose_tile(work);
    return width[0] * tile.words <= most_words(work) &&
           shared_bytes(work, &tile, FEWEST_THREADS) <= SHARED_BYTES;
}

vxg_status median_by_planes(const rank_work *work)
{
    const int64_t *width = work->window.width, *size = work->window.output_size;
    plane_tile tile = choose_tile(work);
    int threads = MOST_THREADS;
    while (threads > FEWEST_THREADS && shared_bytes(work, &tile, threads) > SHARED_BYTES)
        threads /= 2;
    int64_t sections = (size[0] + width[0] - 1) * parts(size[1], tile.y) * parts(size[2], tile.z) *
                       size[3] * work->window.components;

    vxg_kernel *kernel = rank_kernel(work, median_planes_cu, "median_planes", sections);
    /* Few candidates leave registers for more blocks. */
    vxg_define(kernel, "VXG_MIN_BLOCKS",
               width[0] * tile.words > 16 ? 1 : smaller(1024 / threads, 6));
    vxg_define(kernel, "THREADS", threads);
    vxg_define(kernel, "WIDTH_X", width[0]);
    vxg_define(kernel, "WIDTH_Y", width[1]);
    vxg_define(kernel, "WIDTH_Z", width[2]);
    vxg_define(kernel, "WIDTH_T", width[3]);
    vxg_define(kernel, "TILE_Y", tile.y);
    vxg_define(kernel, "TILE_Z", tile.z);
    vxg_pass_input(kernel, work->in);
    vxg_pass_output(kernel, work->out);
    vxg_pass_struct(kernel, &work->window, sizeof work->window);
    vxg_pass_integer(kernel, sections);
    return vxg_launch(kernel, (int64_t[3]){parts(sections, threads - width[0] + 1)},
                      (int[3]){threads}, (size_t)shared_bytes(work, &tile, threads));
}
