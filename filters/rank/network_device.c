/* Writes a network as a function of the kernel, and launches that. */
#include "network.h"

#include "kernels/rank/rank_network.cu.h"

#include <stdio.h>
#include <stdlib.h>

enum { WARP = 32, THREADS = 128, SHARED_BYTES = 48 * 1024, LONGEST_LINE = 64 };

static vxg_type word_type(const rank_work *work)
{
    return work->key_size == 8 ? VXG_U64 : VXG_U32;
}

static int64_t words_in_shared_memory(const rank_work *work)
{
    return SHARED_BYTES / (int64_t)vxg_type_size(word_type(work));
}

/* One warp may take half of the room, which leaves enough for a few more beside it. */
int64_t network_rows_on_device(const rank_work *work)
{
    return words_in_shared_memory(work) / 2 / (WARP + work->window.width[0] - 1);
}

static void span_of_block(const network *plan, int64_t *span)
{
    for (int axis = 0; axis < VXG_AXES; axis++)
        span[axis] = plan->threads[axis] * plan->tile[axis] + plan->problem.width[axis] - 1;
}

/* Doubles the block again and again, each time along the axis that adds the fewest keys. */
static void choose_block(const rank_work *work, network *plan)
{
    int64_t *threads = plan->threads, span[VXG_AXES];
    threads[0] = WARP;
    threads[1] = threads[2] = threads[3] = 1;
    while (volume(threads) < THREADS) {
        int best = -1;
        int64_t fewest = words_in_shared_memory(work);
        for (int axis = 0; axis < 3; axis++) {
            bool has_room =
                axis == 0 || threads[axis] * plan->tile[axis] < plan->problem.image_size[axis];
            threads[axis] *= 2;
            span_of_block(plan, span);
            threads[axis] /= 2;
            if (has_room && volume(span) <= fewest)
                best = axis, fewest = volume(span);
        }
        if (best < 0)
            return;
        threads[best] *= 2;
    }
}

typedef struct name {
    char text[16];
} name;

static name name_of(const network *plan, const int64_t *span, int wire)
{
    name made;
    if (wire < plan->inputs)
        snprintf(made.text, sizeof made.text, "in[%d]",
                 (int)network_input_offset(plan, wire, span));
    else
        snprintf(made.text, sizeof made.text, "s%d", wire - plan->inputs);
    return made;
}

static char *write_kernel(const network *plan, const int64_t *span)
{
    int outputs = (int)volume(plan->tile), lines = plan->slots + plan->operations + outputs + 2;
    char *text = malloc(sizeof rank_network_cu + (size_t)lines * LONGEST_LINE), *end = text;
    if (!text)
        return NULL;
    end +=
        sprintf(end, "%sVXG_INLINE void network(const word *in, word *out)\n{\n", rank_network_cu);
    for (int slot = 0; slot < plan->slots; slot++)
        end += sprintf(end, "word s%d;\n", slot);
    for (const comparison *step = plan->steps; step < plan->steps + plan->count; step++) {
        name left = name_of(plan, span, step->left), right = name_of(plan, span, step->right);
        if (step->lower != NO_WIRE)
            end += sprintf(end, "COMPARE(min, s%d, %s, %s);\n", step->lower - plan->inputs,
                           left.text, right.text);
        if (step->higher != NO_WIRE)
            end += sprintf(end, "COMPARE(max, s%d, %s, %s);\n", step->higher - plan->inputs,
                           left.text, right.text);
    }
    for (int output = 0; output < outputs; output++) {
        name result = name_of(plan, span, plan->results[output]);
        end += sprintf(end, "out[%d] = %s;\n", output, result.text);
    }
    sprintf(end, "}\n");
    return text;
}

vxg_status network_on_device(const rank_work *work, network *plan)
{
    const int64_t *threads = plan->threads, *tile = plan->tile, *size = work->window.output_size;
    int64_t span[VXG_AXES];
    choose_block(work, plan);
    span_of_block(plan, span);
    if (!plan->text && !(plan->text = write_kernel(plan, span)))
        return vxg_fail(VXG_ERROR_MEMORY, "out of host memory");

    vxg_kernel *kernel = rank_kernel(work, plan->text, "rank_network", 0);
    vxg_define_type(kernel, "word", word_type(work));
    vxg_define(kernel, "KEY_BYTES", (int64_t)work->key_size);
    vxg_define(kernel, "HAS_COMPONENTS", work->window.components > 1);
    vxg_define(kernel, "REPEATS_EDGE", work->repeats_edge);
    vxg_define(kernel, "THREADS_X", threads[0]);
    vxg_define(kernel, "THREADS_Y", threads[1]);
    vxg_define(kernel, "THREADS_Z", threads[2]);
    vxg_define(kernel, "TILE_Y", tile[1]);
    vxg_define(kernel, "TILE_Z", tile[2]);
    vxg_define(kernel, "SPAN_X", span[0]);
    vxg_define(kernel, "SPAN_Y", span[1]);
    vxg_define(kernel, "SPAN_Z", span[2]);
    vxg_define(kernel, "SPAN_T", span[3]);
    vxg_pass_input(kernel, work->in);
    vxg_pass_output(kernel, work->out);
    vxg_pass_struct(kernel, &work->window, sizeof work->window);

    int64_t keys_in_a_word = work->key_size <= 2 ? 2 : 1;
    int64_t blocks = work->window.components * parts(size[0], threads[0] * keys_in_a_word);
    for (int axis = 1; axis < VXG_AXES; axis++)
        blocks *= parts(size[axis], threads[axis] * tile[axis]);
    return vxg_launch(kernel, (int64_t[3]){blocks}, (int[3]){(int)volume(threads)}, 0);
}
