<?php
$total = 0;
for ($round = 0; $round < 5; $round++) {
    $file = fopen('input', 'r');
    while (($line = fgets($file)) !== false) $total += strlen($line) - 1;
    fclose($file);
    $total += strlen(file_get_contents('input'));
}
echo $total, "\n";
