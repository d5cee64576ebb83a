/* A CUDA graph is queued in less time than one launch takes. */
#include "core/error.h"
#include "device/cuda_device.h"

#include <string.h>

static CUresult add_calls(CUgraph graph, int count, const device_call *calls)
{
    CUgraphNode last = NULL;
    for (const device_call *call = calls; call < calls + count; call++) {
        const device_launch *launch = &call->launch;
        /* The driver reads the whole parameter, with any padding that was left off its end. */
        _Alignas(16) char arguments[DEVICE_ARGUMENT_BYTES];
        memcpy(arguments, launch->arguments, launch->argument_bytes);
        CUDA_KERNEL_NODE_PARAMS node = {.func = ((cuda_kernel *)call->kernel)->function,
                                        .gridDimX = launch->blocks[0],
                                        .gridDimY = launch->blocks[1],
                                        .gridDimZ = launch->blocks[2],
                                        .blockDimX = launch->threads[0],
                                        .blockDimY = launch->threads[1],
                                        .blockDimZ = launch->threads[2],
                                        .sharedMemBytes = (unsigned)launch->shared_bytes,
                                        .kernelParams = (void *[]){arguments}};
        CUgraphNode before = last;
        CUDA_TRY(cuda_driver.cuGraphAddKernelNode(&last, graph, before ? &before : NULL,
                                                  before ? 1 : 0, &node));
    }
    return CUDA_SUCCESS;
}

static CUresult instantiate(int count, const device_call *calls, CUgraphExec *ready)
{
    CUgraph graph = NULL;
    CUDA_TRY(cuda_driver.cuGraphCreate(&graph, 0));
    CUresult result = add_calls(graph, count, calls);
    if (result == CUDA_SUCCESS)
        result = cuda_driver.cuGraphInstantiateWithFlags(ready, graph, 0);
    cuda_driver.cuGraphDestroy(graph);
    return result;
}

vxg_status cuda_make_graph(device *self, int count, const device_call *calls, device_graph **graph)
{
    CUgraphExec ready = NULL;
    CUresult result = ON_CARD(self, instantiate(count, calls, &ready));
    *graph = result == CUDA_SUCCESS ? (device_graph *)ready : NULL;
    return cuda_status(result, "make a graph");
}

void cuda_free_graph(device *self, device_graph *graph)
{
    GIVE_BACK(self, cuda_driver.cuGraphExecDestroy((CUgraphExec)graph));
}

vxg_status cuda_run_graph(device *self, device_stream *stream, device_graph *graph, int count)
{
    TRY(cuda_pace(self, stream, count));
    return cuda_status(
        ON_CARD(self, cuda_driver.cuGraphLaunch((CUgraphExec)graph, handle_of(stream))),
        "launch a graph");
}
