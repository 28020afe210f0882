CREATE TABLE t(a, b);
INSERT INTO t VALUES (1, 'one'), (2, 'two');
SELECT b FROM t WHERE a > 1;
