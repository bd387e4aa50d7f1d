// 64-bit counts, as two words.

uvec2 sum64(uvec2 a, uvec2 b) { return advance(a, b.x) + uvec2(0, b.y); }

uvec2 load64(Address place) { return uvec2(Words(place).at[0], Words(place).at[1]); }

void store64(Address place, uvec2 value) {
  Words(place).at[0] = value.x;
  Words(place).at[1] = value.y;
}

void add64(Address place, uvec2 value) { store64(place, sum64(load64(place), value)); }
