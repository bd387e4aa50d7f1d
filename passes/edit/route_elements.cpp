#include "passes/edit/route_elements.h"

#include <algorithm>
#include <map>

#include "ir/builder.h"
#include "ir/constants.h"
#include "ir/effects.h"
#include "ir/error.h"
#include "ir/types.h"
#include "passes/edit/split_accesses.h"

namespace underpass::passes {
namespace {

using namespace ir;

// A dynamic index becomes a choice among constant ones, since the elements lie in several
// variables. An index out of range reads zero and writes nothing.
class Router {
 public:
  Router(Module& module, std::span<const ElementHome> homes) : module_(module), homes_(homes) {}

  void route(const Access& access) {
    Instruction* user = access.user();
    Builder b = Builder::before(module_, user);
    if (access.isStore()) {
      write(b, access.path, user->value(1));
      user->erase();
    } else if (!access.mayWrite()) {
      user->replaceUsesWith(read(b, access));
      user->erase();
    } else if (user->is(spv::OpExtInst)) {
      // Modf's second result.
      Instruction* temporary = b.localVariable(floatType(module_));
      access.use->set(temporary);
      Builder after = Builder::before(module_, user->next());
      write(after, access.path, after.load(temporary));
    } else {
      unsupported(user->describe() + " uses a built-in in a way that cannot be rewritten");
    }
  }

 private:
  Instruction* isElement(Builder& b, Instruction* index, Word element) {
    return b.compare(spv::OpIEqual, index, scalarConstant(module_, index->type(), element));
  }

  // `path` is the vertex, if there is one, and then the element.
  Instruction* pointerTo(Builder& b, const ElementHome& home, Path path) {
    path.pop_back();
    const Instruction* type = pointeeType(home.variable);
    if ((path.empty() ? type : elementType(type))->is(spv::OpTypeVector)) {
      path.push_back(uintConstant(module_, home.component));
    }
    return b.access(home.variable, path);
  }

  Instruction* read(Builder& b, const Access& access) {
    Instruction* index = access.path.back();
    const std::optional<Word> fixed = indexValue(index);
    Instruction* result = floatConstant(module_, 0);
    for (const ElementHome& home : homes_) {
      if (home.encode || (fixed && fixed != home.element)) continue;
      Instruction* value = nullptr;
      if (access.isLoad()) {
        value = b.load(pointerTo(b, home, access.path));
      } else {
        Args args = access.user()->args();
        args[access.use->index()] = home.variable;
        value = b.extract(b.emit(spv::OpExtInst, pointeeType(home.variable), args), home.component);
      }
      result = fixed ? value : b.select(isElement(b, index, home.element), value, result);
    }
    return result;
  }

  void store(Builder& b, const ElementHome& home, const Path& path, Instruction* value) {
    if (home.encode) value = home.encode(b, value);
    b.store(pointerTo(b, home, path), value);
  }

  void write(Builder& b, const Path& path, Instruction* value) {
    if (const std::optional<Word> fixed = indexValue(path.back())) {
      for (const ElementHome& home : homes_) {
        if (home.element == *fixed) store(b, home, path, value);
      }
      return;
    }
    Path arguments = path;
    arguments.push_back(value);
    b.call(dynamicWriter(arguments), arguments);
  }

  Function* dynamicWriter(const std::vector<Instruction*>& arguments) {
    std::vector<Instruction*> types(arguments.size());
    std::ranges::transform(arguments, types.begin(), &Instruction::type);
    Function*& writer = writers_[types];
    if (writer) return writer;

    Builder b = Builder::inNewFunction(module_, "underpass_store", voidType(module_), types);
    Path path;
    for (size_t i = 0; i + 1 < types.size(); ++i) path.push_back(b.parameter(i));
    for (const ElementHome& home : homes_) {
      b.ifThen(isElement(b, path.back(), home.element),
               [&] { store(b, home, path, b.parameter(path.size())); });
    }
    b.returnValue();
    return writer = b.function();
  }

  Module& module_;
  std::span<const ElementHome> homes_;
  std::map<std::vector<Instruction*>, Function*> writers_;
};

}  // namespace

void routeElements(Module& module, Instruction* array, bool perVertex,
                   std::span<const ElementHome> homes) {
  Router router(module, homes);
  for (const Access& access : splitAccesses(module, array, perVertex ? 2 : 1)) router.route(access);
  eraseUnusedChains(array);
}

}  // namespace underpass::passes
