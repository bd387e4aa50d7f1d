#pragma once

namespace underpass::tools {

// Whether the layer loads and nothing is wrong with the settings.
bool runDoctor(bool json);

}  // namespace underpass::tools
