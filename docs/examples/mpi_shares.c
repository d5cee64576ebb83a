/* Each rank computes its share of a smoothed phantom, and all get the mean of the whole.
 *     cc mpi_shares.c $(pkg-config --cflags --libs voxgraft-mpi) && mpirun -n 3 ./a.out */
#include <voxgraft/mpi.h>

#include <inttypes.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    int rank = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &(int){0});
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);

    vxg_context *context = vxg_mpi_context_new(MPI_COMM_WORLD, NULL);
    vxg_pipeline *pipeline = context ? vxg_pipeline_new(context) : NULL;
    vxg_parse(pipeline,
              "draw_shepp_logan size=32 spacing=8 origin=-124 ! mean radius=1 name=smooth");
    vxg_filter *smooth = vxg_find(pipeline, "smooth");
    vxg_filter *wanted[] = {smooth, vxg_add(pipeline, "statistics", smooth)};

    double mean = 0;
    vxg_status status = vxg_mpi_update(MPI_COMM_WORLD, pipeline, 2, wanted);
    if (status == VXG_OK)
        status = vxg_mpi_agree(MPI_COMM_WORLD, vxg_measurement(wanted[1], "mean", &mean));
    const vxg_image *share = status == VXG_OK ? vxg_output(smooth, 0) : NULL;
    if (share)
        printf("rank %d: %" PRId64 " slices from z = %g, mean %.17g\n", rank,
               vxg_image_info(share)->size[2], vxg_image_info(share)->origin[2], mean);
    if (status != VXG_OK && rank == 0)
        fprintf(stderr, "%s\n", vxg_last_error());

    vxg_pipeline_free(pipeline);
    vxg_context_free(context);
    MPI_Finalize();
    return status != VXG_OK;
}
