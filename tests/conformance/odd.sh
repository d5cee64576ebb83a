#!/bin/sh
# The conformance battery, for every other filter from the second.
VOXGRAFT_TEST_SHARD=1/${VOXGRAFT_TEST_SHARDS:-2} exec tests/conformance/suite
