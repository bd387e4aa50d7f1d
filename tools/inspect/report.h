#pragma once

#include <string>

namespace underpass::tools {

struct ReportOptions {
  std::string dump;
  std::string output = "report.html";
};

void runReport(const ReportOptions& options);

}  // namespace underpass::tools
