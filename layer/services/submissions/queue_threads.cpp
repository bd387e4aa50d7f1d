#include "layer/services/submissions/queue_threads.h"

namespace underpass::layer {

bool QueueThreads::Ticket::isDone() const { return queue->done >= number; }

QueueThreads::~QueueThreads() {
  std::unique_lock lock(mutex_);
  stops_ = true;
  lock.unlock();
  changed_.notify_all();
  for (auto& [handle, queue] : queues_) {
    if (queue.thread.joinable()) queue.thread.join();
  }
}

std::vector<QueueThreads::Ticket> QueueThreads::ticketsOf(std::span<const uint64_t> objects) const {
  std::vector<Ticket> tickets;
  for (const uint64_t object : objects) {
    const auto found = lastUses_.find(object);
    if (found != lastUses_.end()) tickets.push_back(found->second);
  }
  return tickets;
}

bool QueueThreads::isBehind(VkQueue queue, std::span<const uint64_t> objects) {
  const std::lock_guard lock(mutex_);
  const auto own = queues_.find(queue);
  return (own != queues_.end() && !own->second.tasks.empty()) || !ticketsOf(objects).empty();
}

bool QueueThreads::isIdle() {
  const std::lock_guard lock(mutex_);
  return std::ranges::all_of(queues_, [](const auto& it) { return it.second.tasks.empty(); });
}

void QueueThreads::add(VkQueue handle, Task task) {
  const std::lock_guard lock(mutex_);
  Queue& queue = queues_[handle];
  if (!queue.thread.joinable()) queue.thread = std::thread([this, &queue] { serve(queue); });
  std::vector<Ticket> earlier = ticketsOf(task.objects);
  const Task& added = queue.tasks.emplace_back(std::move(task), std::move(earlier)).first;
  const Ticket own{&queue, ++queue.added};
  changed_.notify_all();
  for (const uint64_t object : added.objects) lastUses_.insert_or_assign(object, own);
}

void QueueThreads::serve(Queue& queue) {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [&] {
      return queue.tasks.empty() ? stops_
                                 : std::ranges::all_of(queue.tasks.front().second, &Ticket::isDone);
    });
    if (queue.tasks.empty()) return;
    Task& task = queue.tasks.front().first;
    lock.unlock();
    std::exchange(task.run, nullptr)();
    lock.lock();
    ++queue.done;
    for (const uint64_t object : task.objects) {
      const auto found = lastUses_.find(object);
      if (found != lastUses_.end() && found->second.isDone()) lastUses_.erase(found);
    }
    queue.tasks.pop_front();
    changed_.notify_all();
  }
}

void QueueThreads::drain(VkQueue queue) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] {
    return std::ranges::all_of(queues_, [&](const auto& it) {
      return it.second.tasks.empty() || (queue && it.first != queue);
    });
  });
}

void QueueThreads::awaitUses(std::span<const uint64_t> objects) {
  std::unique_lock lock(mutex_);
  const std::vector<Ticket> tickets = ticketsOf(objects);
  changed_.wait(lock, [&] { return std::ranges::all_of(tickets, &Ticket::isDone); });
}

std::mutex& QueueThreads::mutexOf(VkQueue queue) {
  const std::lock_guard lock(mutex_);
  return queues_[queue].ofDriver;
}

}  // namespace underpass::layer
