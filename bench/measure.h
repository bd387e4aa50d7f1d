#pragma once

#include <functional>
#include <vector>

namespace underpass::bench {

using Work = std::function<void()>;

// Seconds for one call of each: the best of many short rounds, in which they take turns. It is the
// processor time of all threads and the kernel, which other processes disturb less than the clock.
std::vector<double> bestSeconds(const std::vector<Work>& works);

double residentBytes();
double mostResidentBytes();
// How far the work raises the resident size.
double peakBytes(const Work& work);

}  // namespace underpass::bench
