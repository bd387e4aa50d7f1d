#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <thread>

#include "layer/core/device.h"

namespace underpass::layer {

// A submission may wait for something that the application does only after the call, so one that
// the layer must wait for is made on a thread. This keeps all that follows it in order.
class QueueThreads {
 public:
  struct Task {
    std::function<void()> run;  // Must not throw.
    // Its binary semaphores and its fence. The driver must see the uses of each in order.
    std::vector<uint64_t> objects;
  };

  ~QueueThreads();

  // Whether a submission with these must not go to the driver yet.
  bool isBehind(VkQueue queue, std::span<const uint64_t> objects);
  void add(VkQueue queue, Task task);
  bool isIdle();

  // These wait until the driver has got what was submitted. A null queue stands for all.
  void drain(VkQueue queue);
  void awaitUses(std::span<const uint64_t> objects);

  // A queue's thread holds this while it calls the driver.
  std::mutex& mutexOf(VkQueue queue);

  std::atomic<bool> mayBeNeeded = false;  // Until then nothing need be looked up.
  std::atomic<bool> isLost = false;

 private:
  struct Queue;
  struct Ticket {
    const Queue* queue;
    uint64_t number;

    bool isDone() const;
  };
  struct Queue {
    std::thread thread;
    std::deque<std::pair<Task, std::vector<Ticket>>> tasks;  // With those that each comes after.
    uint64_t added = 0;
    uint64_t done = 0;
    std::mutex ofDriver;
  };

  std::vector<Ticket> ticketsOf(std::span<const uint64_t> objects) const;
  void serve(Queue& queue);

  std::mutex mutex_;
  std::condition_variable changed_;
  std::map<VkQueue, Queue> queues_;
  std::unordered_map<uint64_t, Ticket> lastUses_;
  bool stops_ = false;
};

}  // namespace underpass::layer
