<?php
// PHP is its own template language.
function render(array $rows): string {
    ob_start();
    ?><ul><?php foreach ($rows as $row): ?><li id="<?= $row['id'] ?>"><?= htmlspecialchars($row['name']) ?></li><?php endforeach ?></ul><?php
    return ob_get_clean();
}
for ($i = 0; $i < 200; $i++) $rows[] = ['id' => $i, 'name' => "Tom & Jerry, part $i"];
$total = 0;
for ($round = 0; $round < 10000; $round++) $total += strlen(render($rows));
echo $total, "\n";
