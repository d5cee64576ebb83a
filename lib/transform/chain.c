/* Transforms that are made of others: composites and inverses. */
#include "core/list.h"
#include "transform/transform.h"

#include <math.h>
#include <stdlib.h>

vxg_object *vxg_transform_part(const vxg_object *transform, int index)
{
    const transform_data *self = transform_in(transform);
    if (self && self->klass->family != COMPOSITE)
        return index == 0 ? (vxg_object *)transform : NULL;
    return self && index >= 0 && index < self->part_count ? self->parts[index] : NULL;
}

static vxg_status count_parts(int count, vxg_object *const *given, int *parts, int *images)
{
    if (count < 1 || !given)
        return vxg_fail(VXG_ERROR_ARGUMENT, "a composite transform needs a part");
    for (int i = 0; i < count; i++) {
        const transform_data *one = transform_in(given[i]);
        if (!one)
            return vxg_last_status();
        if (one->klass->dimension != vxg_transform_dimension(*given))
            return vxg_fail(VXG_ERROR_MISMATCH,
                            "transforms of the dimensions %d and %d cannot be composed",
                            one->klass->dimension, vxg_transform_dimension(*given));
        *parts += one->klass->family == COMPOSITE ? one->part_count : 1;
        *images += one->image_count;
        if (*parts > MOST_PARTS)
            return vxg_fail(VXG_ERROR_ARGUMENT, "a composite transform has over %d parts",
                            MOST_PARTS);
    }
    return VXG_OK;
}

/* From the last to the first, as ITK's files list them. */
static void join_stages(transform_data *whole, int count, vxg_object *const *given)
{
    vxg_transform_stage *stage = &whole->stages[whole->image_count];
    for (int i = count - 1; i >= 0; i--) {
        const transform_data *one = transform_in(given[i]);
        stage->affine = vxg_affine_compose(&stage->affine, &one->stages[one->image_count].affine);
        for (int earlier = one->image_count - 1; earlier >= 0; earlier--) {
            *--stage = one->stages[earlier];
            vxg_image_ref(stage->image);
        }
    }
}

vxg_object *vxg_transform_chain(int count, vxg_object *const *parts)
{
    int part_count = 0, image_count = 0;
    if (count_parts(count, parts, &part_count, &image_count) != VXG_OK)
        return error_no_handle();
    transform_data *made = transform_allocate(
        class_of_kind("composite", vxg_transform_dimension(*parts)), image_count);
    if (!made || !(made->parts = calloc((size_t)part_count + 1, sizeof(vxg_object *)))) {
        free(made);
        error_no_memory();
        return error_no_handle();
    }
    for (int i = 0; i < count; i++)
        for (int inner = 0; vxg_transform_part(parts[i], inner); inner++)
            made->parts[made->part_count++] = vxg_object_ref(vxg_transform_part(parts[i], inner));
    join_stages(made, count, parts);
    return transform_finish(made);
}

typedef LIST(vxg_object *) part_list;

/* Takes over the part, and fails if it is NULL. */
static bool add_part(part_list *parts, vxg_object *part)
{
    if (part && LIST_ADD(*parts, part) == VXG_OK)
        return true;
    vxg_object_unref(part);
    return false;
}

/* Frees the list. */
static vxg_object *join_parts(part_list *parts, bool is_complete, bool is_composite)
{
    vxg_object *whole = NULL;
    if (is_complete)
        whole = is_composite || parts->count != 1 ? vxg_transform_chain(parts->count, parts->items)
                                                  : vxg_object_ref(*parts->items);
    for (int i = 0; i < parts->count; i++)
        vxg_object_unref(parts->items[i]);
    free((void *)parts->items);
    return whole ? whole : error_no_handle();
}

vxg_object *transform_change_parts(const vxg_object *whole, bool reverses, part_changer *change,
                                   void *data)
{
    const transform_data *self = transform_in(whole);
    if (!self || self->klass->family != COMPOSITE)
        return self ? change(whole, data) : error_no_handle();
    part_list parts = {0};
    bool is_complete = true;
    for (int i = 0; is_complete && i < self->part_count; i++)
        is_complete =
            add_part(&parts, change(self->parts[reverses ? self->part_count - 1 - i : i], data));
    return join_parts(&parts, is_complete, true);
}

static bool is_identity(const vxg_affine *map)
{
    bool is = true;
    for (int i = 0; i < 9; i++)
        is &= map->matrix[i / 3][i % 3] == (i / 3 == i % 3) && map->offset[i / 3] == 0;
    return is;
}

vxg_object *vxg_transform_compose(const vxg_object *outer, const vxg_object *inner)
{
    vxg_object *both =
        vxg_transform_chain(2, (vxg_object *[]){(vxg_object *)inner, (vxg_object *)outer});
    if (!both)
        return NULL;
    const transform_data *self = transform_in(both);
    const transform_class *affine = class_of_kind("affine", self->klass->dimension);
    part_list parts = {0};
    bool is_complete = true;
    for (int i = 0; is_complete && i <= self->image_count; i++) {
        const vxg_transform_stage *stage = &self->stages[i];
        if (!is_identity(&stage->affine) || self->image_count == 0)
            is_complete = add_part(&parts, transform_fitted(affine, &stage->affine,
                                                            stage->affine.offset, (double[4]){0}));
        if (is_complete && stage->image)
            is_complete = add_part(
                &parts, transform_of_image(stage->degree == 1 ? FIELD : BSPLINE, stage->image));
    }
    vxg_object_unref(both);
    return join_parts(&parts, is_complete, false);
}

/* Scaling an axis does not count, but rows that are parallel to within round-off do. */
static bool is_singular(vxg_affine map)
{
    for (int row = 0; row < 3; row++) {
        double *values = map.matrix[row], length = hypot(hypot(values[0], values[1]), values[2]);
        for (int column = 0; column < 3; column++)
            values[column] /= length;
    }
    return !(fabs(vxg_affine_determinant(&map)) > 1e-14);
}

static vxg_object *invert_part(const vxg_object *part, void *data)
{
    (void)data;
    const transform_data *self = transform_in(part);
    const transform_class *klass = self->klass;
    if (klass->family != LINEAR) {
        vxg_fail(VXG_ERROR_UNSUPPORTED, "a %s transform has no inverse in closed form",
                 klass->kind);
        return error_no_handle();
    }
    if (is_singular(self->stages->affine)) {
        vxg_fail(VXG_ERROR_ARGUMENT, "the transform has no inverse, since its matrix is singular");
        return error_no_handle();
    }
    vxg_affine inverse = vxg_affine_inverse(&self->stages->affine);
    const double *fixed = self->values.fixed, center[VXG_AXES] = {fixed[0], fixed[1], fixed[2]};
    double translation[VXG_AXES];
    vxg_affine_apply(&inverse, center, translation);
    for (int axis = 0; axis < 3; axis++)
        translation[axis] -= center[axis];
    if (!class_is_closed(klass))
        klass = class_of_kind("affine", klass->dimension);
    return transform_fitted(klass, &inverse, translation, fixed);
}

vxg_object *vxg_transform_inverse(const vxg_object *transform)
{
    return transform_change_parts(transform, true, invert_part, NULL);
}
