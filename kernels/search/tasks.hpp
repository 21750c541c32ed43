// Keeps the slots of the search filled. A task is a series of questions, each of which depends on the answers before
// it.
#pragma once

#include <array>
#include <bit>

#include "entry.hpp"
#include "search/question.hpp"

namespace forkscan::internal {

// `begin(task, slot)` makes `task` the next one and asks its first question, or returns false if none is left.
// `task.go_on(slot)` takes an answer and asks again, or returns false if the task is done.
template <class Task, class Begin>
void run_tasks(const Kernels& kernels, Begin begin) {
  SearchSlots slots = idle_slots();
  std::array<Task, search_slots> tasks;
  std::size_t count = 0;
  while (count < search_slots && begin(tasks[count], Slot(slots, count))) ++count;

  while (count > 0) {
    // From the last slot down, so that one which is moved into a gap has had its turn.
    for (std::uint32_t ended = kernels.search(slots, count); ended != 0;) {
      const std::size_t at = std::bit_width(ended) - 1;
      ended ^= 1U << at;
      Slot slot(slots, at);
      if (tasks[at].go_on(slot) || begin(tasks[at], slot)) continue;
      tasks[at] = tasks[--count];
      slot.copy_from(count);
    }
  }
}

}  // namespace forkscan::internal
