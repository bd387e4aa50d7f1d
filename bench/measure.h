#pragma once

#include <functional>
#include <vector>

namespace underpass::bench {

using Work = std::function<void()>;

// Lavapipe frees each frame's memory. Whether glibc then returns it to the kernel, to be faulted in
// again, is chance, and can triple the time of either side.
void keepFreedMemory();

// Seconds for one call of each: the best of many short rounds, in which they take turns. It is the
// processor time of all threads and the kernel, which other processes disturb less than the clock.
std::vector<double> bestSeconds(const std::vector<Work>& works);

double residentBytes();
double mostResidentBytes();
// How far the work raises the resident size.
double peakBytes(const Work& work);

}  // namespace underpass::bench
