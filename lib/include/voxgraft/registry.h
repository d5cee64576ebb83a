/* A filter is one constant descriptor. It is the one source for validation, help and bindings. */
#ifndef VOXGRAFT_REGISTRY_H
#define VOXGRAFT_REGISTRY_H

#include <voxgraft/info.h>
#include <voxgraft/object.h>

#define VXG_MAX_INPUTS 256

typedef enum vxg_parameter_kind {
    VXG_REAL = 1, /* a whole number of up to 64 bits is kept exactly */
    VXG_INTEGER,
    VXG_BOOLEAN,
    VXG_PIXEL_TYPE,
    VXG_CHOICE,
    VXG_TEXT,
    VXG_OBJECT
} vxg_parameter_kind;

/* Flags of a parameter. */
enum {
    VXG_OPTIONAL = 1 << 0, /* may stay unset although it has no default */
    VXG_PER_AXIS = 1 << 1, /* a value for each axis of input 0, or one for all */
    VXG_LIST = 1 << 2      /* any number of values */
};

typedef struct vxg_parameter {
    const char *name;
    vxg_parameter_kind kind;
    unsigned flags;
    const char *initial; /* the default, spelled as on the command line; NULL for none */
    const char *range;   /* numbers: an interval such as "(0, 1]"; a choice: "ball|box|cross" */
    const char *help;
    const vxg_object_type *object_type;
    VXG_RESERVED(4);
} vxg_parameter;

/* An object that a filter gives. */
typedef struct vxg_object_output {
    const char *name;
    const vxg_object_type *type;
} vxg_object_output;

/* Flags of a filter. Without them, inputs must be scalar images of one type on one grid. */
enum {
    VXG_VECTORS = 1 << 0,     /* inputs may have several components */
    VXG_MIXED_TYPES = 1 << 1, /* inputs may differ in pixel type */
    VXG_MIXED_GRIDS = 1 << 2, /* inputs may differ in grid */
    /* The hooks reach voxels only through vxg_load, vxg_store and a kernel's ports, storing each
     * sample once, so pointwise neighbours can be merged into those loads and stores. */
    VXG_FUSES = 1 << 3,
    /* It makes a table: by vxg_job_column, or as a composite by its last filter that makes one. */
    VXG_MAKES_TABLE = 1 << 4,
    /* What gpu_generate_data launches follows from the parameters and grids alone. When only voxels
     * have changed, the engine may then repeat the launches without calling the hook. */
    VXG_REPEATABLE = 1 << 5,
    /* Without either of these, the parts of a complex input are components like any others. */
    VXG_COMPLEX_ARITHMETIC = 1 << 6, /* the expression takes them as one complex number */
    VXG_REFUSES_COMPLEX = 1 << 7     /* no input may be complex */
};

#define VXG_BIT(n) (1U << (n))
#define VXG_FLOAT_TYPES (VXG_BIT(VXG_F32) | VXG_BIT(VXG_F64))
#define VXG_INTEGER_TYPES (VXG_BIT(VXG_F32) - VXG_BIT(VXG_U8))

typedef struct vxg_job vxg_job;
typedef vxg_status vxg_hook(vxg_job *job);
typedef struct vxg_traversal vxg_traversal;

typedef struct vxg_filter_type {
    size_t struct_size;
    const char *name;
    const char *help; /* one line */

    int inputs;          /* required */
    int optional_inputs; /* further ones */
    int outputs;
    unsigned flags;
    unsigned types;      /* VXG_BIT of each pixel type that input 0 may have; 0 for all */
    unsigned dimensions; /* VXG_BIT of each dimension that input 0 may have; 0 for all */
    /* Outputs start with the type, kind and grid of input 0. This replaces the type, and so does a
     * parameter named "output_pixel_type" when it is set. */
    vxg_type output_type;

    const vxg_parameter *parameters; /* ends with a zeroed entry; NULL for none */
    const char *const *measurements; /* names; ends with NULL; NULL for none */

    /* Checks inputs and parameters, and adjusts vxg_job_output_info. Runs before any work. */
    vxg_hook *generate_output_information;
    /* Says what a piece of output needs. Without it, the data hooks get whole images. */
    vxg_hook *generate_input_requested_region;

    /* A filter computes in one of three ways. By an expression, for both processors: */
    const char *expression;
    /* by hooks, of which one is enough, and which may be the same function: */
    vxg_hook *generate_data;
    vxg_hook *gpu_generate_data;
    /* or by other filters, which this hook adds to vxg_job_pipeline and ends with vxg_graft. */
    vxg_hook *generate_pipeline;

    /* Private state of each instance, zeroed at first, and what frees the things it points to. */
    size_t state_size;
    void (*free_state)(void *state);
    /* Asked at each update: has something outside the pipeline changed, such as a file? */
    bool (*is_outdated)(void *state);

    /* For `help` and the conformance battery: the words after the filter's name in a typical use,
     * such as "size=4,3,2 index=1,2,0". Needed if the defaults fail or do nothing. Each line is one
     * use; some line must suit 9 or more voxels along each axis, with values from 0 to 100. The
     * battery makes the inputs, except those that a line connects to chains of its own, as in
     * "in1=@a , draw_shepp_logan size=5 name=a". It cuts lists of three for fewer axes, and puts a
     * `path` into a folder of its own, with an image there if the filter has no inputs. */
    const char *example;
    /* How far a device's result, or a piece's, may lie from the CPU's whole result, as a fraction
     * of its largest magnitude or of 1, whichever is more; for integer pixels, rounded up. 0 means
     * not at all. */
    double tolerance;

    /* Called when an update that included the filter ends, however it ends: to close files. */
    void (*end_update)(void *state);

    /* What the hooks give by vxg_job_give, or a composite by its last filter that has the name.
     * Ends with a zeroed entry; NULL for none. */
    const vxg_object_output *objects;

    /* A fourth way to compute: by a body, for both processors; see <voxgraft/body.h>. A data hook
     * beside it is a fast path for its processor. */
    const vxg_traversal *traversal;

    VXG_RESERVED(13);
} vxg_filter_type;

/* Adds a filter for the whole process. What the descriptor points to must last as long. */
VXG_API vxg_status vxg_register(const vxg_filter_type *type);

/* A plugin is a shared object that lists its filters once: VXG_PLUGIN(&first, &second); */
#define VXG_PLUGIN(...) const vxg_filter_type *const vxg_plugin_filters[] = {__VA_ARGS__, NULL}
VXG_API const vxg_filter_type *const vxg_plugin_filters[];
/* Registers a plugin's filters, or none if one is refused. It stays loaded for good. */
VXG_API vxg_status vxg_load_plugin(const char *path);

/* ITK's spelling, such as "MedianImageFilter", finds a built-in filter too. The error for an
 * unknown name suggests those that are near. */
VXG_API const vxg_filter_type *vxg_filter_type_find(const char *name);
/* All filters, sorted by name; NULL past the last. */
VXG_API const vxg_filter_type *vxg_filter_type_at(int index);
/* Such as "smoothing", or "plugins" for a filter that is not built in. A release may regroup them.
 */
VXG_API const char *vxg_filter_family(const vxg_filter_type *type);

#endif
