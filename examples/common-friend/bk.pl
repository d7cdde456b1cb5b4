% Five people and their friendships, from van Bergerem's talk
% "Descriptive Complexity of Learning" (2024).
friend('Alice', 'Bob').
friend('Alice', 'Carol').
friend('Alice', 'Dan').
friend('Bob', 'Carol').
friend('Carol', 'Dan').
friend('Carol', 'Emma').
friend('Dan', 'Emma').

friend(X, Y) :- friend(Y, X).
