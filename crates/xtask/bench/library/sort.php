<?php
$seed = 1;
for ($i = 0; $i < 2000000; $i++) $numbers[] = $seed = $seed * 48271 % 2147483647;
sort($numbers);
echo "$numbers[0] $numbers[1000000] $numbers[1999999]\n";
