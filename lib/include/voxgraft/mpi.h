/* One pipeline on several MPI ranks. Link with `pkg-config voxgraft-mpi`.
 *
 * All ranks of the communicator make the same calls, in the same order, from a thread that may call
 * MPI. If a call fails on one rank, it fails on all, with the same status and message. */
#ifndef VOXGRAFT_MPI_H
#define VOXGRAFT_MPI_H

#include <voxgraft/pipeline.h>

#include <mpi.h>

/* Like vxg_context_new, but "cuda" and "auto" deal a machine's cards to its ranks in turn, and
 * those ranks share out its cores and its memory. */
VXG_API vxg_context *vxg_mpi_context_new(MPI_Comm communicator, const char *device);

/* Like vxg_update_all, for a pipeline that is the same on every rank. Each rank computes its share
 * of the slices along the last axis, and all write into one file. Every rank gets the measurements.
 * vxg_output gives the rank's share, with its origin moved to the share's first slice. Shares
 * lie in the order of the ranks, and the lower ranks get one slice more if they differ. A rank
 * without slices has no output. */
VXG_API vxg_status vxg_mpi_update(MPI_Comm communicator, vxg_pipeline *pipeline, int count,
                                  vxg_filter *const *filters);

/* Gives VXG_OK if that is every rank's `status`, and else the failure of the lowest rank that has
 * one. For steps of your own, so that no rank waits for one that has given up. */
VXG_API vxg_status vxg_mpi_agree(MPI_Comm communicator, vxg_status status);

/* Removes the temporary files that the ranks share. It is for one rank that is about to be killed,
 * and cannot wait for the others. Any thread may call it, but no signal handler. */
VXG_API void vxg_mpi_remove_drafts(void);

#endif
