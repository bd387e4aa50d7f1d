// Changes to the test process that undo themselves.
#pragma once

#include <optional>
#include <string>

namespace underpass::test {

class ScopedVariable {
 public:
  // An empty value unsets the variable.
  ScopedVariable(std::string name, const std::string& value);
  ~ScopedVariable();
  ScopedVariable(const ScopedVariable&) = delete;
  ScopedVariable& operator=(const ScopedVariable&) = delete;

 private:
  std::string name_;
  std::optional<std::string> before_;
};

class TemporaryFolder {
 public:
  TemporaryFolder();
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  const std::string& path() const { return path_; }
  // Creates the folders in `name`, and returns the file's whole path.
  std::string write(const std::string& name, const std::string& content) const;
  // Empty if there is no such file.
  std::string read(const std::string& name) const;
  // Makes this the working folder while it exists.
  void enter();

 private:
  std::string path_;
  std::string cameFrom_;
};

}  // namespace underpass::test
