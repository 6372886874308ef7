// CUB's algorithms on 32-bit words, as C functions for peers.py. Each takes scratch memory and its size,
// and returns CUDA's status. With no scratch it only sets the size, as CUB does.
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>

extern "C" {

int cub_reduce(void *scratch, size_t *room, const unsigned *in, unsigned *out, int n) {
	return cub::DeviceReduce::Sum(scratch, *room, in, out, n);
}

int cub_scan(void *scratch, size_t *room, const unsigned *in, unsigned *out, int n) {
	return cub::DeviceScan::ExclusiveSum(scratch, *room, in, out, n);
}

int cub_sort(void *scratch, size_t *room, const unsigned *in, unsigned *out, int n) {
	return cub::DeviceRadixSort::SortKeys(scratch, *room, in, out, n);
}
}
