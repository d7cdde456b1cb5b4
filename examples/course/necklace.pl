% A ring of twelve beads, two of them red. The data is invented.
link(b1, b2). link(b2, b3). link(b3, b4). link(b4, b5). link(b5, b6). link(b6, b7).
link(b7, b8). link(b8, b9). link(b9, b10). link(b10, b11). link(b11, b12). link(b12, b1).
link(X, Y) :- link(Y, X).

red(b1).
red(b4).
