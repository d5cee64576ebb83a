#!/bin/sh
# The conformance battery, for every other filter from the first.
VOXGRAFT_TEST_SHARD=0/${VOXGRAFT_TEST_SHARDS:-2} exec tests/conformance/suite
