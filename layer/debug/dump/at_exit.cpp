#include "layer/debug/dump/at_exit.h"

#include <unistd.h>

#include <cstdlib>
#include <mutex>
#include <optional>
#include <set>

#include "layer/core/hook.h"

namespace underpass::layer {
namespace {

struct Actions {
  const pid_t process = getpid();
  std::timed_mutex mutex;
  std::set<const AtExit::Action*> all;
  std::optional<std::thread::id> exiting;
};

Actions& actions();

void runActions() {
  Actions& own = actions();
  if (own.process != getpid()) return;  // A forked child has only copies.
  // Wine ends the other threads first, wherever they are.
  const std::unique_lock lock(own.mutex, std::chrono::seconds(1));
  if (!lock) return;
  own.exiting = std::this_thread::get_id();
  for (const AtExit::Action* action : own.all) {
    shielded([&] { (*action)(*own.exiting); });
  }
}

// Never destroyed, since other threads go on during the exit.
Actions& actions() {
  static Actions& only = *[] {
    auto* made = new Actions;
    std::atexit(runActions);
    return made;
  }();
  return only;
}

}  // namespace

AtExit::AtExit(Action action) : action_(std::move(action)) {
  const std::lock_guard lock(actions().mutex);
  if (const auto exiting = actions().exiting) action_(*exiting);
  actions().all.insert(&action_);
}

AtExit::~AtExit() {
  const std::lock_guard lock(actions().mutex);
  actions().all.erase(&action_);
}

}  // namespace underpass::layer
