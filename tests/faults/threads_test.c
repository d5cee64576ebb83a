/* Threads with a pipeline each share a context and their sources. Built with
 * --enable-sanitizers=thread, this also shows that they do not race. */
#include "support/images.h"

#include <pthread.h>
#include <string.h>

static const char *const texts[] = {
    "@in0 ! discrete_gaussian ! gradient_magnitude ! rescale_intensity name=last",
    "@in0 ! median ! subtract in1=@in1 ! flip 1,0,1 name=last",
    "@in1 ! binary_threshold 0 ! connected_component name=last",
    "@in1 ! resample output_spacing=0.8 ! normalize name=last",
};

enum { WORKERS = 2 * COUNT(texts), ROUNDS = 6 };

typedef struct worker {
    pthread_t thread;
    vxg_context *context;
    vxg_image *sources[2], *result;
    const char *text;
    int equal_results;
} worker;

static bool have_same_voxels(vxg_image *a, vxg_image *b)
{
    const void *one = vxg_image_read(a, VXG_ANY_TYPE), *other = vxg_image_read(b, VXG_ANY_TYPE);
    return one && other && memcmp(one, other, vxg_info_bytes(vxg_image_info(a))) == 0;
}

static void *work(void *data)
{
    worker *self = data;
    for (int round = 0; round < ROUNDS; round++) {
        vxg_pipeline *pipeline = vxg_pipeline_new(self->context);
        vxg_set_name(vxg_add_image(pipeline, self->sources[0]), "in0");
        vxg_set_name(vxg_add_image(pipeline, self->sources[1]), "in1");
        vxg_parse(pipeline, self->text);
        vxg_filter *last = vxg_find(pipeline, "last");
        if ((round % 2 ? vxg_submit(last, NULL) : vxg_update(last)) == VXG_OK) {
            self->result = self->result ? self->result : vxg_image_ref(vxg_output(last, 0));
            self->equal_results += have_same_voxels(vxg_output(last, 0), self->result);
        }
        vxg_pipeline_free(pipeline);
        if (round % 3 == 1)
            vxg_context_trim(self->context);
    }
    return NULL;
}

START_TEST(threads_get_what_one_thread_gets)
{
    vxg_info info = shape_info(VXG_F32, strcmp(test_device(), "sim") == 0 ? "12x9x7" : "70x50x30");
    /* One source starts on the host, and the other where it was computed. */
    vxg_image *first = random_image(info, 1), *second = RUN("shift_scale 1", random_image(info, 2));
    assert_ok(vxg_context_set(test_context(NULL), VXG_OPTION_THREADS, 3));
    worker workers[WORKERS];
    for (int i = 0; i < WORKERS; i++) {
        workers[i] = (worker){.context = test_context(NULL),
                              .sources = {first, second},
                              .text = texts[i % COUNT(texts)]};
        ck_assert_int_eq(pthread_create(&workers[i].thread, NULL, work, &workers[i]), 0);
    }
    for (int i = 0; i < WORKERS; i++)
        pthread_join(workers[i].thread, NULL);
    for (int i = 0; i < WORKERS; i++) {
        ck_assert_int_eq(workers[i].equal_results, ROUNDS);
        assert_same(owned_image(workers[i].result), RUN(workers[i].text, first, second));
    }
}
END_TEST

TESTS(threads)
{
    ADD_FOR_DEVICES(threads_get_what_one_thread_gets);
}
