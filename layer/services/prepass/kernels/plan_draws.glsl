// Reads a job's commands, and lays all their instances end to end.

uint countDraws() {
  const bool isSet = Words(orHeap(job.predicate)).at[0] != 0;
  const uint count = Words(orHeap(job.drawCount)).at[0];
  if (exists(job.predicate) && isSet == ((job.flags & kInvertsPredicate) != 0)) return 0;
  if (!exists(job.drawCount)) return job.maxDraws;
  return min(count - min(count, job.firstDraw), job.maxDraws);
}

struct Command {
  uint count, instances, first, baseVertex, baseInstance;
};

Command readCommand(uint index) {
  Words given = Words(advance(job.commands, index * job.commandStride));
  if ((job.flags & kCountsBytes) != 0) {
    const uint bytes = given.at[0] - min(given.at[0], job.counterOffset);
    return Command(bytes / job.commandStride, job.instanceCount, 0, 0, job.firstInstance);
  }
  if (job.indexBytes == 0) return Command(given.at[0], given.at[1], 0, given.at[2], given.at[3]);
  return Command(given.at[0], given.at[1], given.at[2], given.at[3], given.at[4]);
}

void prepareControl(uint patches) {
  requireAtMost(patches, kMaxPatches);
  work.patches = allocate(times(patches, 4 * job.program.patchSlots)) / 4;
  work.patchCounts = allocate(2 * (patches + 1));
  const uint invocations = job.program.patchInvocations;
  sizeGrid(kControlGrid, patches * max(invocations, 1), invocations == 0 ? 1 : kGroupSize);
  sizeGrid(kPatchGrid, patches, kGroupSize);
}

void planDraws() {
  topIsLive = true;
  const bool leads = gl_LocalInvocationIndex == 0;
  const uint draws = countDraws();
  const uint table = leads ? allocate(draws * kDrawWords) : 0;
  uint vertices = 0;
  uint primitives = 0;
  for (uint i = 0; i < draws; ++i) {
    const Command command = readCommand(rowOf(i, draws));
    const uint count = command.instances == 0 ? 0 : command.count;
    uint strips = 0;
    const uint found = findPrimitives(command.first, count, strips);
    if (leads && !failed) {
      const uint row = table / 4 + 2 * i;
      records[row] = uvec4(vertices, primitives, count, found);
      records[row + 1] = uvec4(command.first, command.baseVertex, command.baseInstance, strips);
    }
    vertices = plus(vertices, times(count, command.instances));
    primitives = plus(primitives, times(found, command.instances));
  }
  if (leads && primitives > 0) {
    work.draws = table;
    work.drawCount = draws;
    const Stream stream = makeStream(kAssembled, vertices, primitives, true);
    sizeGrid(kAssemblyGrid, vertices, kGroupSize * kBatch);
    sizeGrid(kVertexGrid, vertices, kGroupSize);
    if (programHas(kTessellates)) {
      prepareControl(primitives);
    } else {
      prepareGeometry(stream);
    }
  }
}
