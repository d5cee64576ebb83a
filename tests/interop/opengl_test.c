/* OpenGL buffers against a stand-in with one buffer, whose memory is new at each map and gone after
 * it. opengl.sh tests a real OpenGL. */
#include "memory/context.h"
#include "support/images.h"

#include <voxgraft/opengl.h>

#include <stdlib.h>
#include <string.h>

enum { NAME = 7, OTHER_NAME = 3, BYTES = 4, BUFFER_SIZE = 0x8764 };

static struct {
    const char *vendor;
    uint8_t contents[BYTES];
    unsigned bound;
    void *mapped;
    bool refuses_maps;
} gl;

static const char *get_string(unsigned name)
{
    (void)name;
    return gl.vendor;
}

static void get_integer(unsigned name, int *value)
{
    (void)name;
    *value = (int)gl.bound;
}

static unsigned char is_buffer(unsigned name)
{
    return name == NAME;
}

static void bind_buffer(unsigned target, unsigned name)
{
    (void)target;
    gl.bound = name;
}

static void get_parameter(unsigned target, unsigned name, int64_t *value)
{
    (void)target;
    *value = name == BUFFER_SIZE ? BYTES : gl.mapped != NULL;
}

static void get_pointer(unsigned target, unsigned name, void **value)
{
    (void)target, (void)name;
    *value = gl.mapped;
}

static void *map_range(unsigned target, ptrdiff_t offset, ptrdiff_t bytes, unsigned access)
{
    (void)target, (void)access;
    ck_assert(gl.bound == NAME && offset == 0 && bytes == BYTES);
    if (!gl.refuses_maps)
        gl.mapped = memcpy(test_memory(BYTES), gl.contents, BYTES);
    return gl.mapped;
}

static unsigned char unmap_buffer(unsigned target)
{
    (void)target;
    ck_assert(gl.bound == NAME);
    memcpy(gl.contents, gl.mapped, BYTES);
    memset(gl.mapped, 0xEE, BYTES);
    gl.mapped = NULL;
    return true;
}

static vxg_opengl_function load(const char *name)
{
    static const struct {
        const char *name;
        vxg_opengl_function function;
    } functions[] = {{"glGetString", (vxg_opengl_function)get_string},
                     {"glGetIntegerv", (vxg_opengl_function)get_integer},
                     {"glIsBuffer", (vxg_opengl_function)is_buffer},
                     {"glBindBuffer", (vxg_opengl_function)bind_buffer},
                     {"glGetBufferParameteri64v", (vxg_opengl_function)get_parameter},
                     {"glGetBufferPointerv", (vxg_opengl_function)get_pointer},
                     {"glMapBufferRange", (vxg_opengl_function)map_range},
                     {"glUnmapBuffer", (vxg_opengl_function)unmap_buffer}};
    for (int i = 0; i < COUNT(functions); i++)
        if (strcmp(name, functions[i].name) == 0)
            return functions[i].function;
    return NULL;
}

static vxg_opengl_function load_nothing(const char *name)
{
    (void)name;
    return NULL;
}

/* ---- A device that shares the buffer, at the address of one of two allocations in turn ---- */

static struct {
    device_functions functions;
    device_stream *stream;
    void *memory[2];
    int maps;
} card;

static vxg_status register_opengl(device *self, unsigned name, device_graphics **registered)
{
    ck_assert(name == NAME);
    assert_ok(card.functions.open_stream(self, false, NULL, &card.stream));
    for (int i = 0; i < 2; i++)
        assert_ok(card.functions.allocate(self, BYTES, &card.memory[i]));
    *registered = (device_graphics *)&card;
    return VXG_OK;
}

static void unregister_graphics(device *self, device_graphics *registered)
{
    (void)registered;
    card.functions.close_stream(self, card.stream);
    for (int i = 0; i < 2; i++)
        card.functions.release(self, card.memory[i]);
}

static vxg_status map_graphics(device *self, device_graphics *registered, size_t bytes,
                               void **memory)
{
    (void)registered;
    *memory = card.memory[++card.maps % 2];
    assert_ok(card.functions.upload(self, card.stream, *memory, gl.contents, bytes, false));
    return card.functions.wait(self, card.stream);
}

static vxg_status unmap_graphics(device *self, device_graphics *registered)
{
    (void)registered;
    return card.functions.download(self, card.stream, gl.contents, card.memory[card.maps % 2],
                                   BYTES, false);
}

static void make_sharing(device *owner)
{
    card.functions = *owner->functions;
    card.functions.register_opengl = register_opengl;
    card.functions.unregister_graphics = unregister_graphics;
    card.functions.map_graphics = map_graphics;
    card.functions.unmap_graphics = unmap_graphics;
    owner->functions = &card.functions;
    gl.vendor = "NVIDIA Corporation";
}

/* ---- Tests. The second round of each shares the buffer, if there is a device. ---- */

static vxg_image *wrap_buffer(bool share)
{
    vxg_context *context = test_context(NULL);
    vxg_info info = shape_info(VXG_U8, "2x2");
    gl.vendor = "Mesa";
    gl.bound = OTHER_NAME;
    memcpy(gl.contents, (uint8_t[]){1, 2, 3, 4}, BYTES);
    share = share && context->device;
    if (share)
        make_sharing(context->device);
    vxg_image *image = vxg_image_wrap_opengl(context, &info, NAME, load);
    ck_assert_msg(image, "%s", vxg_last_error());
    ck_assert(vxg_opengl_is_shared(image) == share);
    return image;
}

static void assert_cheap_update(const vxg_filter *filter, const vxg_image *image)
{
    const vxg_pipeline *pipeline = pipeline_of(filter);
    bool crosses = test_context(NULL)->device && !vxg_opengl_is_shared(image);
    ck_assert_int_eq(vxg_pipeline_count(pipeline, VXG_UPLOADS) +
                         vxg_pipeline_count(pipeline, VXG_DOWNLOADS),
                     crosses);
    ck_assert_int_eq(vxg_pipeline_count(pipeline, VXG_DEVICE_ALLOCATIONS), 0);
    ck_assert_int_eq(vxg_pipeline_count(pipeline, VXG_HOST_ALLOCATIONS), 0);
}

START_TEST(each_map_is_a_new_frame)
{
    vxg_image *image = owned_image(wrap_buffer(_i));
    vxg_filter *twice = BUILD("shift_scale scale=2", image);
    for (int frame = 0; frame < 3; frame++) {
        gl.contents[0] = frame;
        assert_ok(vxg_opengl_map(image));
        assert_ok(vxg_update(twice));
        assert_ok(vxg_opengl_unmap(image));
        if (frame > 0)
            assert_cheap_update(twice, image);
        assert_values(vxg_output(twice, 0), 2 * frame, 4, 6, 8);
        ck_assert(gl.bound == OTHER_NAME);
    }
}

START_TEST(a_bound_buffer_is_filled_after_each_map)
{
    vxg_image *image = owned_image(wrap_buffer(_i));
    vxg_filter *twice = BUILD("shift_scale scale=2", IMAGE(VXG_U8, "2x2", 5, 6, 7, 8));
    assert_ok(vxg_bind_output(twice, 0, image));
    for (int frame = 0; frame < 3; frame++) {
        memset(gl.contents, 0, BYTES);
        assert_ok(vxg_opengl_map(image));
        assert_ok(vxg_start(pipeline_of(twice), 0, NULL));
        assert_ok(vxg_wait(pipeline_of(twice)));
        assert_ok(vxg_opengl_unmap(image));
        if (frame > 0)
            assert_cheap_update(twice, image);
        ck_assert_mem_eq(gl.contents, "\12\14\16\20", BYTES);
    }
}

START_TEST(an_edit_on_the_host_reaches_the_buffer)
{
    vxg_image *image = owned_image(wrap_buffer(_i));
    assert_ok(vxg_opengl_map(image));
    assert_ok(vxg_image_lock(image, test_context(NULL)));
    uint8_t *voxels = vxg_image_edit(image, VXG_U8);
    voxels[1] = 9;
    assert_ok(vxg_opengl_unmap(image));
    ck_assert_mem_eq(gl.contents, "\1\11\3\4", BYTES);
}

START_TEST(unmapped_voxels_are_refused)
{
    vxg_image *image = owned_image(wrap_buffer(_i));
    vxg_filter *reader = BUILD("shift_scale scale=2", image);
    vxg_filter *writer = BUILD("shift_scale scale=2", IMAGE(VXG_U8, "2x2", 5, 6, 7, 8));
    assert_ok(vxg_bind_output(writer, 0, image));
    for (int round = 0; round < 2; round++) {
        assert_ok(vxg_modified(reader));
        assert_fails(vxg_update(reader), VXG_ERROR_ARGUMENT, "not mapped");
        assert_fails(vxg_update(writer), VXG_ERROR_ARGUMENT, "not mapped");
        assert_fails(vxg_opengl_unmap(image), VXG_ERROR_ARGUMENT, "not mapped");
        ck_assert(!vxg_image_read(image, VXG_U8));
        ck_assert(!vxg_image_edit_device(image, test_context(NULL), VXG_U8));

        assert_ok(vxg_opengl_map(image));
        assert_fails(vxg_opengl_map(image), VXG_ERROR_ARGUMENT, "mapped already");
        assert_values(updated_output(reader), 2, 4, 6, 8);
        assert_ok(vxg_opengl_unmap(image));
    }
}

START_TEST(the_last_reference_unmaps)
{
    vxg_image *image = wrap_buffer(false);
    assert_ok(vxg_opengl_map(image));
    vxg_image *row = vxg_image_slices(image, 1, 1);
    vxg_image_unref(image);
    assert_values(row, 3, 4);
    vxg_image_unref(row);
    ck_assert(!gl.mapped);
}

static vxg_status try_wrap(const char *shape, unsigned name, vxg_opengl_loader *loader)
{
    vxg_info info = shape_info(VXG_U8, shape);
    ck_assert(!vxg_image_wrap_opengl(test_context(NULL), &info, name, loader));
    return vxg_last_status();
}

START_TEST(errors_name_their_cause)
{
    vxg_image *image = owned_image(wrap_buffer(false));
    assert_fails(try_wrap("5", NAME, load), VXG_ERROR_MISMATCH, "has 4 bytes");
    assert_fails(try_wrap("4", OTHER_NAME, load), VXG_ERROR_ARGUMENT, "no buffer 3");
    assert_fails(try_wrap("4", NAME, NULL), VXG_ERROR_ARGUMENT, "the loader");
    assert_fails(try_wrap("4", NAME, load_nothing), VXG_ERROR_UNSUPPORTED, "glGetString");
    assert_fails(vxg_opengl_map(IMAGE(VXG_U8, "1", 0)), VXG_ERROR_ARGUMENT, "is not from");
    gl.refuses_maps = true;
    assert_fails(vxg_opengl_map(image), VXG_ERROR_DEVICE, "GL_MAP_WRITE_BIT");
    gl.refuses_maps = false;
    assert_ok(vxg_opengl_map(image));
    assert_fails(try_wrap("4", NAME, load), VXG_ERROR_ARGUMENT, "mapped already");
    gl.mapped = NULL;
    assert_fails(vxg_opengl_unmap(image), VXG_ERROR_DEVICE, "lost its mapping");
    gl.vendor = NULL;
    assert_fails(vxg_opengl_map(image), VXG_ERROR_ARGUMENT, "no OpenGL context");
}

TESTS(opengl)
{
    ADD_ON("cpu sim cuda", each_map_is_a_new_frame, 2);
    ADD_ON("cpu sim cuda", a_bound_buffer_is_filled_after_each_map, 2);
    ADD_ON("cpu sim cuda", an_edit_on_the_host_reaches_the_buffer, 2);
    ADD_ON("cpu sim cuda", unmapped_voxels_are_refused, 2);
    ADD(the_last_reference_unmaps);
    ADD(errors_name_their_cause);
}
