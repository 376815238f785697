<?php
for ($i = 0; $i < 3; $i++)
    $records[] = ['id' => $i * 7919, 'name' => "user \"$i\" of the example", 'score' => $i % 100 + 0.25, 'tags' => ['red', 'green', $i]];
for ($round = 0; $round < 100000; $round++) {
    $text = json_encode($records);
    $records = json_decode($text, true);
}
echo md5($text), "\n";
