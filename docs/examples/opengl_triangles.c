/* Draws triangles with OpenGL, and measures their RMSE against a target picture straight from the
 * pixel buffer object. A second buffer receives the difference, for display. Only the first frame
 * allocates, and where CUDA shares the buffers, no later frame moves an image across the bus.
 *
 * Usage: opengl_triangles [DEVICE] */
#include "headless_egl.h"

#include <voxgraft/opengl.h>
#include <voxgraft/voxgraft.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { SIDE = 256, FRAMES = 5, NO_OPENGL = 77 };

static uint8_t target_pixels[SIDE][SIDE][4];

static void add_shader(GLuint program, GLenum kind, const char *source)
{
    GLuint shader = glCreateShader(kind);
    glShaderSource(shader, 1, &source, NULL);
    glCompileShader(shader);
    glAttachShader(program, shader);
}

static void draw_into_a_texture(void)
{
    GLuint texture, framebuffer;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, SIDE, SIDE, 0, GL_RGBA, GL_UNSIGNED_BYTE, NULL);
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture, 0);
}

static GLuint new_buffer(GLenum target, GLsizeiptr bytes)
{
    GLuint buffer;
    glGenBuffers(1, &buffer);
    glBindBuffer(target, buffer);
    glBufferData(target, bytes, NULL, GL_DYNAMIC_COPY);
    return buffer;
}

static void prepare_drawing(void)
{
    GLuint program = glCreateProgram(), vertices;
    add_shader(program, GL_VERTEX_SHADER,
               "#version 330\n layout(location = 0) in vec2 corner;"
               "void main() { gl_Position = vec4(corner, 0, 1); }");
    add_shader(program, GL_FRAGMENT_SHADER,
               "#version 330\n out vec4 colour; void main() { colour = vec4(0.8, 0, 0, 1); }");
    glLinkProgram(program);
    glUseProgram(program);
    glGenVertexArrays(1, &vertices);
    glBindVertexArray(vertices);
    new_buffer(GL_ARRAY_BUFFER, sizeof(float[4][2]));
    glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, NULL);
    glEnableVertexAttribArray(0);
    draw_into_a_texture();
    glViewport(0, 0, SIDE, SIDE);
    glClearColor(0, 0, 0, 1);
}

/* Two triangles make a square, `shift` from the middle. Its pixels go into the pack buffer. */
static void draw(float shift)
{
    float left = shift - 0.5F, right = shift + 0.5F;
    const float corners[4][2] = {{left, -0.5F}, {right, -0.5F}, {left, 0.5F}, {right, 0.5F}};
    glBufferSubData(GL_ARRAY_BUFFER, 0, sizeof corners, corners);
    glClear(GL_COLOR_BUFFER_BIT);
    glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
    glReadPixels(0, 0, SIDE, SIDE, GL_RGBA, GL_UNSIGNED_BYTE, NULL);
}

static void paint_target(void)
{
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++) {
            bool in_square = abs(2 * x + 1 - SIDE) < SIDE / 2 && abs(2 * y + 1 - SIDE) < SIDE / 2;
            target_pixels[y][x][0] = in_square ? 204 : 0;
            target_pixels[y][x][3] = 255;
        }
}

/* Fills a texture from the unpack buffer. A program with a window would draw it; this one counts
 * the red pixels in its middle row. */
static int display(void)
{
    uint8_t row[SIDE][4];
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, SIDE, SIDE, GL_RGBA, GL_UNSIGNED_BYTE, NULL);
    glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
    glReadPixels(0, SIDE / 2, SIDE, 1, GL_RGBA, GL_UNSIGNED_BYTE, row);
    int red = 0;
    for (int x = 0; x < SIDE; x++)
        red += row[x][0] > 0;
    return red;
}

static vxg_status run_frames(vxg_pipeline *pipeline, GLuint drawn_buffer, vxg_image *drawn,
                             vxg_image *target, vxg_image *shown)
{
    vxg_set_name(vxg_add_image(pipeline, drawn), "drawn");
    vxg_set_name(vxg_add_image(pipeline, target), "target");
    vxg_parse(pipeline, "@drawn ! compare in1=@target name=error , "
                        "@drawn ! expression 'abs(a - b)' in1=@target "
                        "       output_pixel_type=u8 name=difference");
    vxg_bind_output(vxg_find(pipeline, "difference"), 0, shown);

    for (int frame = 1; frame <= FRAMES; frame++) {
        glBindBuffer(GL_PIXEL_PACK_BUFFER, drawn_buffer);
        draw((float)(FRAMES - frame) / 8);

        double rmse = 0;
        if (vxg_opengl_map(drawn) != VXG_OK || vxg_opengl_map(shown) != VXG_OK ||
            vxg_update_all(pipeline, 0, NULL) != VXG_OK ||
            vxg_measurement(vxg_find(pipeline, "error"), "rmse", &rmse) != VXG_OK ||
            vxg_opengl_unmap(drawn) != VXG_OK || vxg_opengl_unmap(shown) != VXG_OK)
            return vxg_last_status();

        printf("frame %d: rmse %.4f, %d columns differ, %" PRId64 " allocations, %" PRId64
               " transfers\n",
               frame, rmse, display(),
               vxg_pipeline_count(pipeline, VXG_DEVICE_ALLOCATIONS) +
                   vxg_pipeline_count(pipeline, VXG_HOST_ALLOCATIONS),
               vxg_pipeline_count(pipeline, VXG_UPLOADS) +
                   vxg_pipeline_count(pipeline, VXG_DOWNLOADS));
    }
    return VXG_OK;
}

static bool run(vxg_context *context)
{
    vxg_info info = VXG_INFO(.type = VXG_U8, .dimension = 2, .components = 4, .size = {SIDE, SIDE});
    GLuint drawn_buffer = new_buffer(GL_PIXEL_PACK_BUFFER, sizeof target_pixels);
    GLuint shown_buffer = new_buffer(GL_PIXEL_UNPACK_BUFFER, sizeof target_pixels);
    vxg_image *drawn = vxg_image_wrap_opengl(context, &info, drawn_buffer, eglGetProcAddress);
    vxg_image *shown = vxg_image_wrap_opengl(context, &info, shown_buffer, eglGetProcAddress);
    vxg_image *target = vxg_image_wrap(&info, target_pixels, NULL, NULL);
    vxg_pipeline *pipeline = vxg_pipeline_new(context);

    bool succeeded = drawn && shown && target && pipeline;
    if (succeeded) {
        printf("%s and %s: the buffers are %s\n", vxg_context_device(context),
               glGetString(GL_RENDERER),
               vxg_opengl_is_shared(drawn) ? "shared" : "mapped on the host");
        succeeded = run_frames(pipeline, drawn_buffer, drawn, target, shown) == VXG_OK;
    }
    vxg_pipeline_free(pipeline);
    vxg_image_unref(target);
    vxg_image_unref(shown);
    vxg_image_unref(drawn);
    return succeeded;
}

int main(int argc, char **argv)
{
    if (!headless_start()) {
        fprintf(stderr, "opengl_triangles: EGL finds no device with OpenGL 3.3\n");
        return NO_OPENGL;
    }
    prepare_drawing();
    paint_target();
    vxg_context *context = vxg_context_new(argc > 1 ? argv[1] : NULL);
    bool succeeded = context && run(context);
    if (!succeeded)
        fprintf(stderr, "opengl_triangles: %s\n", vxg_last_error());
    vxg_context_free(context);
    headless_stop();
    return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}
