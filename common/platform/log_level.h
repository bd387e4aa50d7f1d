#pragma once

namespace underpass {

enum class LogLevel { Error, Warning, Info, Debug };

}  // namespace underpass
