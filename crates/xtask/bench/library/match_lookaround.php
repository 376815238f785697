<?php
const PATTERN = '~(?<=/items/)\d+(?= 200)(?! 404)~';
for ($i = 0; $i < 1000; $i++) $lines[] = '10.0.' . $i % 256 . ".7 GET /items/$i 200 user$i@example.org 绿茶 thé";
$text = implode("\n", $lines);
$total = 0;
for ($round = 0; $round < 400; $round++) {
    foreach ($lines as $line) $total += preg_match(PATTERN, $line, $m);
    $total += preg_match_all(PATTERN, $text, $m);
}
echo $total, "\n";
