/* As in ITK, the distances are from all of an object's voxels, and not from its surface alone:
 * label_surface_distances has those. The average is the mean of the two directions' means. */
#include "distance/distance_map.h"

#include <voxgraft/body.h>

/* in0 and in1 are the maps, in which an object is 0. */
VXG_BODY(sum_up,
         (vxg_maximum farthest, vxg_sum first, vxg_sum second, vxg_sum in_first, vxg_sum in_second),
         {
             const real from_first = IN(0) == 0 ? IN(1) : 0, from_second = IN(1) == 0 ? IN(0) : 0;
             MAXIMUM(farthest, from_first + from_second);
             SUM(first, from_first);
             SUM(second, from_second);
             SUM(in_first, IN(0) == 0);
             SUM(in_second, IN(1) == 0);
         });

VXG_FINISH(report,
           (double farthest, double first, double second, double in_first, double in_second,
            double *hausdorff_distance, double *average_hausdorff_distance),
           {
               REQUIRE(in_first > 0, "in0 is empty: it has no voxel but 0");
               REQUIRE(in_second > 0, "in1 is empty: it has no voxel but 0");
               *hausdorff_distance = farthest;
               *average_hausdorff_distance = (first / in_first + second / in_second) / 2;
           });

static vxg_status check_grid(vxg_job *job)
{
    return check_distance_grid(job, true);
}

static vxg_status generate_pipeline(vxg_job *job)
{
    vxg_filter *maps[2];
    for (int input = 0; input < 2; input++) {
        maps[input] = add_distances(job, vxg_job_source(job, input));
        vxg_set_integer(maps[input], "squared_distance", 0);
        vxg_set_integer(maps[input], "use_image_spacing", 1);
    }
    vxg_job_add_body(job, VXG_TRAVERSAL(&sum_up, &report, .components = VXG_EACH_COMPONENT),
                     maps[0], maps[1]);
    return vxg_job_status(job);
}

const vxg_filter_type hausdorff_distance_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "hausdorff_distance",
    .help = "Measures how far what is not 0 in either image lies from that in the other, in mm.",
    .inputs = 2,
    .flags = VXG_MIXED_TYPES,
    .measurements = (const char *const[]){"hausdorff_distance", "average_hausdorff_distance", NULL},
    .generate_output_information = check_grid,
    .generate_pipeline = generate_pipeline,
    .tolerance = 1e-6,
};
