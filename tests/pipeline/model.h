/* A graph of filters as plain data, and a naive evaluator of it: each node runs alone on whole
 * images, on the CPU and without fusion, and every image is kept. */
#ifndef TESTS_PIPELINE_MODEL_H
#define TESTS_PIPELINE_MODEL_H

#include "pipeline/toys.h"

enum { MOST_NODES = 14, NO_NODE = -1, CHOICES = 3 };

typedef struct node_kind {
    const char *name;
    int inputs, outputs;
    bool is_cheap; /* without fusion and in f32, it needs few kernels */
    bool grafts;   /* its output may be its input's voxels */
    const char *parameter, *choices[CHOICES];
    bool can_follow; /* the parameter may follow a measurement */
    const char *measurement;
    const char *spelled_out; /* a composite's equal; the parameter goes to the filter named `it` */
} node_kind;

/* The first is the source. */
extern const node_kind node_kinds[];
extern const int node_kind_count;

/* Nodes refer only to earlier nodes. */
typedef struct node {
    const node_kind *kind;
    int inputs[2], input_outputs[2];
    int choice, follows;
    vxg_image *image; /* of a source */

    /* What evaluating it gave. */
    bool is_valid;
    vxg_image *expected[2];
    double measured;
} node;

void evaluate_node(node *nodes, int which);
/* Whether `later` is `earlier` or needs it. */
bool depends_on(const node *nodes, int later, int earlier);
vxg_image *copy_of(vxg_image *image);

#endif
