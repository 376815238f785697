<?php
$text = str_repeat("the quick brown fox paid 125 dollars to the lazy dog\n", 20000);
$total = 0;
for ($round = 0; $round < 40; $round++) {
    $total += strlen(str_replace('the', 'a', $text)) + strlen(str_replace('lazy', 'sleeping', $text));
    $total += strlen(preg_replace('/[0-9]+/', '<$0>', $text));
}
echo $total, "\n";
