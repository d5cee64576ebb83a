/* Everything needed to compose and run pipelines. Filter authors include <voxgraft/filter.h>. */
#ifndef VOXGRAFT_VOXGRAFT_H
#define VOXGRAFT_VOXGRAFT_H

#include <voxgraft/context.h>
#include <voxgraft/file.h>
#include <voxgraft/geometry.h>
#include <voxgraft/image.h>
#include <voxgraft/info.h>
#include <voxgraft/metadata.h>
#include <voxgraft/object.h>
#include <voxgraft/pipeline.h>
#include <voxgraft/registry.h>
#include <voxgraft/status.h>
#include <voxgraft/transform.h>

#endif
