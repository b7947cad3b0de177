#version 450
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { int first; int second; int values[]; };
shared int tile[4];

int find_limit(int start, out int steps) {
  steps = 0;
  do {
    if (values[start] < 0) return start;
    steps++;
  } while (++start < 8 && steps < 5);
  return -1;
}

void main() {
  int index = int(gl_LocalInvocationIndex), total = 0, steps;
  tile[index] = values[index];
  barrier();
  for (int i = 0; i < 4; i++) {
    switch (tile[i]) {
      case 0: if (total > 3) break; total += 2;
      case 1: total *= 3; break;
      case 2: continue;
      default: if (total > 9) return; else total--;
    }
    if (total == 7) break;
  }
  first = total;
  if (index > 1) { second = find_limit(index, steps); return; } else { values[0] = index; return; }
}
