<?php
$total = 0;
for ($round = 0; $round < 2000; $round++) {
    $stack = [];
    for ($i = 0; $i < 1000; $i++) array_push($stack, $i);
    $total += strlen(implode(',', array_slice(array_reverse($stack), 100, 500)));
    for ($i = 0; $i < 1000; $i++) $total += array_pop($stack);
}
echo $total, "\n";
