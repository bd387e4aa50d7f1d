// Chooses the tests that a played driver can run.
#pragma once

#include <string>
#include <vector>

namespace underpass::test {

// Ends the name of a test that plays a driver even without --play.
constexpr const char* kPlayedPlatform = "Played";
std::string profileOfPlayedPlatform();

// Takes --play=PROFILE or --beyond=PROFILE, and narrows GoogleTest's filter. False, after a
// message, on any other argument, or if needs.txt leaves a test without a platform.
bool selectTests(const std::vector<std::string>& arguments);

}  // namespace underpass::test
