/* An OpenGL context without a window or a display server. */
#ifndef HEADLESS_EGL_H
#define HEADLESS_EGL_H

#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/gl.h>

#include <stdbool.h>
#include <stddef.h>

static inline bool start_on(EGLDisplay display)
{
    const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 3, EGL_NONE};
    if (!eglInitialize(display, NULL, NULL))
        return false;
    eglBindAPI(EGL_OPENGL_API);
    EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, version);
    if (context && eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context))
        return true;
    eglTerminate(display);
    return false;
}

/* Takes the first device that works. EGL lists NVIDIA's cards first and Mesa's software last. */
static inline bool headless_start(void)
{
    enum { MOST_DEVICES = 16 };
    EGLDeviceEXT devices[MOST_DEVICES];
    EGLint count = 0;
    PFNEGLQUERYDEVICESEXTPROC query =
        (PFNEGLQUERYDEVICESEXTPROC)eglGetProcAddress("eglQueryDevicesEXT");
    if (!query || !query(MOST_DEVICES, devices, &count))
        return false;
    for (int i = 0; i < count; i++)
        if (start_on(eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, devices[i], NULL)))
            return true;
    return false;
}

static inline void headless_stop(void)
{
    EGLDisplay display = eglGetCurrentDisplay();
    eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    eglTerminate(display);
    eglReleaseThread();
}

#endif
