<?php
$line = '  The quick brown fox jumps over the lazy dog  ';
$total = 0;
for ($i = 0; $i < 2000000; $i++) {
    $part = substr($line, $i % 20, 20);
    $total += strlen(strtoupper(trim($part))) + strpos($part, 'o') + ord($part[3]) + (int)str_starts_with($part, 'The');
}
echo $total, "\n";
