#include "algorithms/front.h"

#include "core/compatibility.h"
#include "core/convert.h"

#include <inttypes.h>
#include <stdio.h>

int64_t cut_into_tiles(propagation *self, const int sides[VXG_AXES])
{
    int64_t count = 1;
    for (int axis = 0; axis < VXG_AXES; axis++)
        count *= self->grid.tiles[axis] = divide_up(self->grid.size[axis], sides[axis]);
    return count;
}

vxg_status report_round(vxg_job *job, const propagation *self, int64_t round)
{
    int64_t across = 0;
    for (int axis = 0; axis < self->dimension; axis++)
        across += self->grid.tiles[axis];
    double fraction = (double)round / (double)(round + across);
    return enter_part(job, self->whole, fraction, fraction);
}

static vxg_status check_image(const char *name, const vxg_view *view, unsigned uses, int64_t voxels)
{
    TRY(check_view(name, view, uses, 0));
    if (view->samples == voxels)
        return VXG_OK;
    return vxg_fail(VXG_ERROR_MISMATCH,
                    "`%s` has %" PRId64 " samples, but the grid has %" PRId64 " voxels", name,
                    view->samples, voxels);
}

static vxg_status check_front(const vxg_front *front)
{
    if (!front || !front->rule)
        return REFUSE("the %s is NULL", front ? "rule" : "front");
    TRY(CHECK_STRUCT("the front", front));
    TRY(check_order(front->order));
    TRY(check_view("values", front->values, 0, 0));
    int64_t voxels = region_voxels(&(front->grid ? front->grid : front->values)->region);
    TRY(check_image("values", front->values, TO_STORE | IN_MEMORY, voxels));
    for (int which = 0; which < VXG_FRONT_INPUTS; which++) {
        char name[32];
        snprintf(name, sizeof name, "inputs[%d]", which);
        if (front->inputs[which] == front->values)
            return REFUSE("`%s` cannot be the values", name);
        if (front->inputs[which])
            TRY(check_image(name, front->inputs[which], TO_LOAD, voxels));
    }
    vxg_type wanted = front->rule->value_type;
    if (wanted != VXG_ANY_TYPE && wanted != front->values->type)
        return vxg_fail(VXG_ERROR_MISMATCH, "`values` is %s, but the rule is for %s",
                        vxg_type_name(front->values->type), vxg_type_name(wanted));
    return VXG_OK;
}

static void describe_grid(propagation *self)
{
    const vxg_view *image = self->front->grid ? self->front->grid : self->front->values;
    front_grid *grid = &self->grid;
    *grid = (front_grid){.size = {1, 1, 1, 1}, .spacing = {1, 1, 1, 1}};
    for (int axis = 0; axis < VXG_AXES; axis++) {
        if (image->region.size[axis] == 1)
            continue;
        grid->size[self->dimension] = image->region.size[axis];
        grid->spacing[self->dimension++] = image->info->spacing[axis];
    }
    self->dimension += self->dimension == 0;
    static const int all_neighbours[] = {2, 8, 26, 80};
    self->neighbours =
        self->front->fully_connected ? all_neighbours[self->dimension - 1] : 2 * self->dimension;
}

static vxg_status propagate(vxg_job *job, propagation *self)
{
    const vxg_front *front = self->front;
    TRY(check_front(front));
    describe_grid(self);
    vxg_type pixel = front->values->type;
    self->on_keys = front->rule->value_type == VXG_ANY_TYPE;
    self->value_type = self->on_keys ? unsigned_type(pixel) : pixel;
    self->input_type = self->on_keys ? self->value_type : front->rule->input_type;
    self->grid.order = order_of(pixel, front->order);
    convert_samples(self->value_type, &self->grid.outside, VXG_F64, &front->outside, 1);
    memcpy(self->grid.parameters, front->parameters, sizeof front->parameters);
    return vxg_job_on_device(job) ? propagate_on_device(job, self) : propagate_on_host(job, self);
}

vxg_status vxg_job_propagate(vxg_job *job, const vxg_front *front)
{
    propagation self = {.front = front};
    if (!algorithm_begin(job, __func__, &self.whole))
        return vxg_job_status(job);
    return algorithm_end(job, __func__, self.whole, propagate(job, &self));
}
